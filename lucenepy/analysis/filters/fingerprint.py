"""Lucene's FingerprintFilter."""

from collections.abc import Callable

import numpy as np

from lucenepy.analysis.filter_support.java_values import JavaInt, validate_character
from lucenepy.analysis.pipeline.column_operations import (
    compute_final_offsets,
    create_whole_text_tokens,
    get_term_lengths,
    index_distinct,
    join_terms,
    sort_unique,
)
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.analysis.unicode.utf16 import count_code_units
from lucenepy.registry import column_filter
from lucenepy.util.arrays import Int64Array


@column_filter("fingerprint")
def fingerprint(
    *, max_output_token_size: JavaInt = 1024, separator: str = " "
) -> Callable[[TokenBatch], TokenBatch]:
    """Replace the tokens of each text by one token: its distinct terms, sorted and joined by `separator`.

    A text whose token would be longer than `maxOutputTokenSize` has no token.
    """
    validate_character("separator", separator)

    def select_short_texts(keys: Int64Array, term_lengths: Int64Array) -> Int64Array:
        sizes = np.bincount(keys >> 32, term_lengths + 1) - 1
        return keys[(sizes <= max_output_token_size).take(keys >> 32)]

    def create_fingerprints(batch: TokenBatch) -> TokenBatch:
        vocabulary = batch.vocabulary
        # A key has a text in its high half and a term in its low half.
        keys = sort_unique(batch.doc_ids().astype(np.int64) << 32 | batch.term_ids)
        # Lengths in code points exclude most long texts without creating strings.
        keys = select_short_texts(keys, get_term_lengths(vocabulary, keys.astype(np.int32)))
        term_ids, term_indices = index_distinct(keys.astype(np.int32))
        terms = vocabulary.strings(term_ids)
        sort_keys = [term.encode("utf-16-be", "surrogatepass") for term in terms]  # Java's order
        order = np.array(sorted(range(len(terms)), key=sort_keys.__getitem__), np.intp)
        keys = np.sort(keys >> 32 << 32 | order.argsort().take(term_indices))
        lengths = np.array(list(map(count_code_units, terms)), np.int64)[order]
        keys = select_short_texts(keys, lengths.take(keys.astype(np.int32)))
        docs, ranks = keys >> 32, keys.astype(np.int32)
        first_indices = np.flatnonzero(np.diff(docs, prepend=-1))
        last_indices = np.flatnonzero(np.diff(docs, append=-1))
        # No separator follows an empty term.
        first_indices += (lengths[ranks[first_indices]] == 0) & (first_indices < last_indices)
        joined_ids = join_terms(vocabulary, term_ids[order][ranks], separator, first_indices, last_indices)
        output = create_whole_text_tokens(
            batch, docs[first_indices], joined_ids, compute_final_offsets(batch.text), "fingerprint"
        )
        return output.replace(position_counts=output.position_counts + 1)  # Lucene ends with a hole

    return create_fingerprints
