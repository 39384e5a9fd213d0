"""Real Lucene, from Python."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from tests.lucene import chains, wire
from tests.lucene.fields import Fields
from tests.lucene.index import Explanation, LuceneIndex
from tests.lucene.jvm import FAST_START_FLAGS, Jvm


class Token(NamedTuple):
    term: str
    position: int
    position_length: int
    start: int
    end: int
    type: str
    keyword: bool
    payload: int | float | bytes | None


class Tokens(list):
    """A text's tokens. `positions` is how many positions it takes, trailing holes included."""

    positions: int


class Lucene(Jvm):
    def __init__(self, flags=FAST_START_FLAGS, **options):
        super().__init__("lucene10", flags, **options)

    def analyze(self, chain, texts):
        """The Tokens of each text, with offsets in code points."""
        decode = chains.get_payload_decoder(chain)
        responses = self.send_request("analyze", chain=chains.to_java_definition(chain), texts=list(texts))
        return [
            _parse_tokens(text, response, decode) for text, response in zip(texts, responses, strict=True)
        ]

    def normalize(self, chain, texts):
        return self.send_request("normalize", chain=chains.to_java_definition(chain), texts=list(texts))

    def prepare_analysis(self, chain, texts):
        """Run `chain` on `texts` until the JVM has compiled it."""
        self.send_request("prepare_analysis", chain=chains.to_java_definition(chain), texts=list(texts))

    def time_analysis(self):
        """The CPU seconds of one pass over the texts of the last `prepare_analysis`."""
        return self.send_request("time_analysis")

    def match_regexp(self, pattern, texts):
        return self.send_request("regexp", pattern=pattern, texts=list(texts))

    def score(self, similarity, cases):
        """A (score, explanation) for each case of (collection, terms, boost, freq, norm).

        `collection` is lucenepy's CollectionStatistics and `terms` a sequence of its TermStatistics. The
        frequency is explained as "freq".
        """
        rows = [[*collection[1:], [term[1:] for term in terms], *rest] for collection, terms, *rest in cases]
        responses = self.send_request("score", similarity=wire.encode_similarity(similarity), cases=rows)
        return [(response["score"], Explanation.from_java(response["explanation"])) for response in responses]

    def create_index(self, config, documents, segments=1, offsets=False, count_overlaps=False):
        """Index documents under a lucenepy configuration. `matches` needs `offsets`."""
        fields = Fields(config, documents)
        return LuceneIndex(self, fields, documents, segments, offsets=offsets, count_overlaps=count_overlaps)


class Lucene4(Jvm):
    """Lucene 4.10, the oracle for DefaultSimilarity. It takes its tokens from Lucene 10."""

    def __init__(self, lucene):
        super().__init__("lucene4")
        self._lucene = lucene

    def create_index(self, config, documents, segments=1):
        return LuceneIndex(self, Fields(config, documents, self._lucene.analyze), documents, segments)


def to_code_point_spans(text, spans):
    """Convert (start, end) pairs from UTF-16 units. A span that cuts a surrogate pair takes all of it."""
    if max(text, default="") <= "\uffff":
        return [tuple(span) for span in spans]
    units = list(accumulate((2 if character > "\uffff" else 1 for character in text), initial=0))
    return [(bisect_right(units, start) - 1, bisect_left(units, end)) for start, end in spans]


def _parse_tokens(text, response, decode):
    tokens = Tokens()
    tokens.positions = response["positions"]
    spans = to_code_point_spans(text, [row[3:5] for row in response["tokens"]])
    for row, (start, end) in zip(response["tokens"], spans, strict=True):
        token = Token(*row)
        payload = None if token.payload is None else decode(bytes.fromhex(token.payload))
        tokens.append(token._replace(start=start, end=end, payload=payload))
    return tokens
