"""The simplePattern and simplePatternSplit tokenizers."""

from collections.abc import Callable

import numpy as np

from lucenepy.analysis.lexing.lexer import NO_RULE, Lexer, create_tokens_at, create_tokens_between
from lucenepy.analysis.lexing.scanner import Scanner
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.automata.automaton import DEAD
from lucenepy.automata.regexp import compile_regexp
from lucenepy.registry import tokenizer

type TokenizeFunction = Callable[[TextBatch], TokenBatch]

_NO_LENGTH_LIMIT = 2**32


@tokenizer("simplePattern", batch=True)
def simple_pattern(*, pattern: str, determinize_work_limit: int = 10_000) -> TokenizeFunction:
    """Emit each longest match of `pattern`, which is in Lucene's RegExp syntax.

    `determinizeWorkLimit` is accepted and ignored: a fixed size limit applies to all patterns.
    """
    return _create_tokenizer(pattern, is_separator=False)


@tokenizer("simplePatternSplit", batch=True)
def simple_pattern_split(*, pattern: str, determinize_work_limit: int = 10_000) -> TokenizeFunction:
    """Split at each longest match of `pattern`, which is in Lucene's RegExp syntax.

    `determinizeWorkLimit` is accepted and ignored: a fixed size limit applies to all patterns.
    """
    return _create_tokenizer(pattern, is_separator=True)


def _create_tokenizer(pattern: str, is_separator: bool) -> TokenizeFunction:
    # If the text ends inside a partial match, Lucene does not search for later matches within it.
    lexer = Lexer.from_automaton(compile_regexp(pattern), stops_at_partial_match=True)
    if _matches_runs(lexer, is_separator):  # the scanner is twice as fast as the lexer
        is_member = (lexer.table[0] != DEAD) != is_separator
        return Scanner.from_character_class(is_member.view(np.uint8).take(lexer.symbols), _NO_LENGTH_LIMIT)
    create_tokens = create_tokens_between if is_separator else create_tokens_at

    def tokenize(text: TextBatch) -> TokenBatch:
        starts, ends, _ = lexer.find(text)
        return create_tokens(text, starts, ends)

    return tokenize


def _matches_runs(lexer: Lexer, allows_single_characters: bool) -> bool:
    """Return whether the pattern is equivalent to `[...]+`, or with `allows_single_characters` to `[...]`."""
    is_live = lexer.table != DEAD
    repeats = (is_live == is_live[0]).all()
    stops = allows_single_characters and not is_live[1:].any() and not (lexer.table[0] == 0).any()
    return bool((lexer.rules[lexer.table[is_live]] != NO_RULE).all() and (repeats or stops))
