"""The uax29UrlEmail tokenizer."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from lucenepy.analysis.lexing import url_email_grammar
from lucenepy.analysis.lexing.lexer import END, NO_RULE, Matches, Symbols, create_tokens_at
from lucenepy.analysis.lexing.scanner import TokenLength
from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token import type_id
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.analysis.tokenizers.standard import build_word_scanner, load_word_classes
from lucenepy.analysis.unicode.tables import load_table
from lucenepy.automata.automaton import DEAD
from lucenepy.registry import tokenizer
from lucenepy.util.arrays import Int32Array, Int64Array, UInt8Array
from lucenepy.util.jit import kernel

_END = ord(END)


@tokenizer("uax29UrlEmail", batch=True)
def uax29_url_email(*, max_token_length: TokenLength = 255) -> Callable[[TextBatch], TokenBatch]:
    """Tokenize as `standard` does, but emit each URL and email address as one token."""
    address_lexer, address_rules = url_email_grammar.build_lexer(), url_email_grammar.build_rules()
    address_types = np.array([type_id(rule.type) for rule in address_rules], np.int32)
    address_lengths = np.array([rule.length for rule in address_rules], np.int32)
    word_scanner = build_word_scanner(max_token_length)
    word_automaton = load_table("word_automaton")
    word_classes = load_word_classes()
    word_table = np.array(word_automaton["transitions"], np.int32)
    word_types = np.array([type_id(name) if name else NO_RULE for name in word_automaton["types"]], np.int32)

    def tokenize(text: TextBatch) -> TokenBatch:
        symbols, anchors = url_email_grammar.compute_symbols(text)
        match_rows = np.empty((3, len(text.code_points)), np.int32)
        match_count = _scan_tokens(
            text.code_points, text.starts, max_token_length, word_classes, word_table, word_types,
            symbols, anchors, address_lexer.table, address_lexer.rules, address_types, address_lengths,
            *word_scanner.find_spans(text), match_rows,
        )  # fmt: skip
        starts, ends, types = Matches.from_rows(match_rows, match_count)
        return create_tokens_at(text, starts, ends, types=types)

    return tokenize


@kernel
def _scan_tokens(
    characters: CodePoints,
    text_starts: Int64Array,
    max_length: int,
    word_classes: UInt8Array,
    word_table: Int32Array,
    word_types: Int32Array,
    symbols: Symbols,
    anchors: Int32Array,
    address_table: Int32Array,
    address_rules: Int32Array,
    address_types: Int32Array,
    address_lengths: Int32Array,
    standard_starts: Int32Array,
    standard_ends: Int32Array,
    standard_types: NDArray[np.uint16],
    standard_doc_starts: Int64Array,
    match_rows: Int32Array,
) -> int:
    """Write the tokens to `match_rows`, and return their number.

    Each token is the longer of the word match and the address match within `max_length` UTF-16 code units.
    The address DFA runs only if that window contains one of `anchors`. Away from them, the tokens are
    copied from those of the standard tokenizer, whose scanner is faster.
    """
    match_count = anchor_index = 0
    for doc in range(len(text_starts) - 1):
        start, limit = text_starts[doc], text_starts[doc + 1] - 1
        base, standard_row, end_row = start, standard_doc_starts[doc], standard_doc_starts[doc + 1]
        while start < limit:
            while anchors[np.uint64(anchor_index)] < start:
                anchor_index += 1
            while standard_row < end_row and base + standard_ends[np.uint64(standard_row)] <= start:
                standard_row += 1
            max_start = anchors[np.uint64(anchor_index)] - max_length
            while (
                standard_row < end_row
                and start <= base + standard_starts[np.uint64(standard_row)] <= max_start
            ):
                row, source_row = np.uint64(match_count), np.uint64(standard_row)
                start = base + standard_ends[source_row]
                match_rows[0, row], match_rows[1, row] = base + standard_starts[source_row], start
                match_rows[2, row] = standard_types[source_row]
                match_count += 1
                standard_row += 1
            window_end = start + max_length
            state, cursor, end, token_type = 0, start, start, NO_RULE
            while cursor < limit:
                character = characters[np.uint64(cursor)]
                window_end -= character > 0xFFFF
                state = word_table[np.uint32(state), word_classes[character]]
                if state == DEAD or cursor >= window_end:
                    break
                cursor += 1
                if word_types[np.uint32(state)] != NO_RULE:
                    end, token_type = cursor, word_types[np.uint32(state)]
            if anchors[np.uint64(anchor_index)] < window_end:
                stop = min(start + max_length, limit)
                state, cursor, address_end, rule = 0, start, start, NO_RULE
                while state != DEAD and cursor <= stop:
                    # An address is ASCII, but the character after it may not fit into the window.
                    is_end = cursor == stop or (
                        cursor + 1 - start == max_length and characters[cursor] > 0xFFFF
                    )
                    state = address_table[np.uint32(state), _END if is_end else symbols[np.uint64(cursor)]]
                    if state != DEAD and address_rules[np.uint32(state)] != NO_RULE:
                        address_end, rule = cursor + (not is_end), address_rules[np.uint32(state)]
                    cursor += 1
                if rule != NO_RULE and address_end >= end:
                    end = address_lengths[rule] + (start if address_lengths[rule] > 0 else address_end)
                    token_type = address_types[rule]
            if end > start:
                row = np.uint64(match_count)
                match_rows[0, row], match_rows[1, row], match_rows[2, row] = start, end, token_type
                match_count += 1
            start = max(end, start + 1)
    return match_count
