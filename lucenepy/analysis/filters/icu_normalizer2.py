"""Lucene's ICUNormalizer2Filter."""

from collections.abc import Callable

from lucenepy.analysis.icu.normalizer import Form, Mode, create_normalizing_filter, load_normalizer
from lucenepy.registry import term_filter


@term_filter("icuNormalizer2", normalizes=True, batch=True)
def icu_normalizer2(
    *, form: Form = "nfkc_cf", mode: Mode = "compose", filter: str | None = None
) -> Callable[[list[str]], list[str]]:
    """Apply a Unicode normalization form. The default, `nfkc_cf`, also folds case.

    With `mode` decompose, `nfc` gives NFD and `nfkc` gives NFKD. Only the characters in the UnicodeSet
    `filter` are normalized.
    """
    return create_normalizing_filter(load_normalizer(form, mode, filter))
