"""The jieba tokenizer, for Chinese."""

from collections.abc import Callable

from lucenepy.registry import tokenizer
from lucenepy.util.extras import import_optional


@tokenizer("jieba")
def jieba(*, hmm: bool = True) -> Callable[[str], list[tuple[int, int]]]:
    """Split Chinese into words with jieba, which requires the `zh` extra. This is not Lucene's smartcn.

    With `hmm`, a hidden Markov model finds words that are not in the dictionary, such as names.
    """
    segment = import_optional("rjieba", "zh").tokenize

    def tokenize(text: str) -> list[tuple[int, int]]:
        spans: list[tuple[int, int]] = []
        for word, start, end in segment(text, "default", hmm):
            if not any(map(str.isalnum, word)):
                continue
            # jieba splits words of other alphabets at each non-ASCII letter, as in café.
            if (
                spans
                and spans[-1][1] == start
                and _is_alphabetic(text[start - 1])
                and _is_alphabetic(word[0])
            ):
                start = spans.pop()[0]
            spans.append((start, end))
        return spans

    return tokenize


def _is_alphabetic(character: str) -> bool:
    return character < "\u2e80" and character.isalpha()  # the CJK blocks begin at U+2E80
