"""Lucene's StemmerOverrideFilter."""

from collections.abc import Callable

from lucenepy.analysis.pipeline.column_operations import create_term_filter_step
from lucenepy.analysis.pipeline.packed_filters import affects_only, select_by_words
from lucenepy.analysis.terms.term_cache import TermCache
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.analysis.unicode.case import to_lower_case
from lucenepy.registry import RuleError, Words, column_filter
from lucenepy.util.arrays import BoolArray, Int32Array


@column_filter("stemmerOverride", per_token=True)
def stemmer_override(
    *, dictionary: Words = (), ignore_case: bool = False
) -> Callable[[TokenBatch], TokenBatch]:
    """Replace the words of `dictionary` with their stems, and mark them as keywords for later stemmers.

    Each line of `dictionary` is a word, a tab and a stem.
    """
    make_key: Callable[[str], str] = to_lower_case if ignore_case else str
    stems: dict[str, str] = {}
    for line in dictionary:
        fields = [field.strip(" ") for field in line.split("\t")]
        if len(fields) != 2:
            raise RuleError(line, "must be a word, one tab and a stem")
        word, stem = fields
        stems.setdefault(make_key(word), stem)
    select_candidates = select_by_words(stems, ignore_case)

    @affects_only(select_candidates, batch=True)
    def replace_terms(terms: list[str]) -> list[str]:
        return [stems.get(make_key(term), term) for term in terms]

    replace_step = create_term_filter_step("stemmerOverride", replace_terms, skip_keywords=True)

    def override_stems(batch: TokenBatch) -> TokenBatch:
        vocabulary = batch.vocabulary

        def find_listed_terms(term_ids: Int32Array) -> BoolArray:
            mask = select_candidates(vocabulary.pack_terms(term_ids))
            mask[mask] = [make_key(term) in stems for term in vocabulary.strings(term_ids[mask])]
            return mask

        cache = vocabulary.caches.setdefault(override_stems, TermCache())
        is_listed = cache(batch.term_ids, len(vocabulary), find_listed_terms) != 0
        return replace_step(batch).replace(keywords=batch.keywords | is_listed)

    return override_stems
