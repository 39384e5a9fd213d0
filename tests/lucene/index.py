"""An index in real Lucene. Its methods take lucenepy's queries and similarities, and document ids."""

from typing import NamedTuple

from tests.lucene import wire


class Explanation(NamedTuple):
    value: float
    description: str
    is_match: bool
    details: list
    summary: str  # the node's own line, as Lucene prints it

    @classmethod
    def from_java(cls, node):
        value, description, is_match, details, summary = node
        return cls(value, description, is_match, [cls.from_java(item) for item in details], summary)

    def __str__(self):
        inner = "".join(map(str, self.details)).splitlines(keepends=True)
        return f"{self.summary}\n" + "".join(f"  {line}" for line in inner)


class TopDocs(NamedTuple):
    total: int
    hits: list  # (id, score) pairs


def make_parsed_query(text, fields, operator="OR", split_on_whitespace=False):
    """A query string for the classic parser, usable wherever a query is. `fields` may map names to boosts."""
    boosts = (
        fields
        if isinstance(fields, dict)
        else dict.fromkeys([fields] if isinstance(fields, str) else fields, 1)
    )
    return {
        "class": "Parsed",
        "text": text,
        "fields": boosts,
        "operator": operator,
        "split_on_whitespace": split_on_whitespace,
    }


class LuceneIndex:
    """Takes the live documents only, in order of addition, since lucenepy's statistics omit deleted ones."""

    def __init__(self, jvm, fields, documents, segments=1, **options):
        self._jvm, self._fields = jvm, fields
        id_field = fields.config.get("id_field", "id")
        self.ids = [document.get(id_field, number) for number, document in enumerate(documents)]
        self._numbers = {id: number for number, id in enumerate(self.ids)}
        values = fields.encode_documents(documents)
        size = len(values) // segments + 1
        groups = [values[start : start + size] for start in range(0, len(values), size)]
        self._handle = jvm.send_request(
            "index", fields=list(fields.iterate_definitions()), segments=groups, **options
        )

    def _send_request(self, operation, query=None, similarity=None, **request):
        if isinstance(query, str):
            query = make_parsed_query(query, self._fields.config["default_fields"])
        encoded = {
            "query": wire.encode_query(query, self._fields.types),
            "similarity": wire.encode_similarity(similarity),
        }
        return self._jvm.send_request(operation, index=self._handle, **encoded, **request)

    def to_string(self, query, default_field="", rewritten=False):
        """Lucene's toString. A query string prints as parsed, with no clause added to negative groups."""
        if isinstance(query, str):
            query = make_parsed_query(query, self._fields.config["default_fields"])
        if isinstance(query, dict):
            query = {**query, "as_parsed": True}
        return self._send_request("print", query, default_field=default_field, rewritten=rewritten)

    def search(self, query, similarity=None, limit=None, sort=(), after=None):
        """`sort` has keys such as "-year" and "_score"; `after` is the rank of the hit before the page."""
        keys = [sort] if isinstance(sort, str) else sort
        top = self._send_request(
            "search", query, similarity, limit=limit or len(self.ids) + 1, sort=keys, after=after
        )
        return TopDocs(top["total"], [(self.ids[doc], score) for doc, score in top["hits"]])

    def fuse_ranks(self, disjunction, **settings):
        """The (id, score) pairs of TopDocs.rrf over the clauses of `disjunction`."""
        return [(self.ids[doc], score) for doc, score in self._send_request("rrf", disjunction, **settings)]

    def count(self, query):
        return self.search(query, limit=1).total

    def explain(self, query, id, similarity=None):
        [tree] = self._send_request("explain", query, similarity, docs=[self._numbers[id]])
        return Explanation.from_java(tree)

    def find_matches(self, query, id, field, terms=True):
        """(first position, last position, UTF-16 start, UTF-16 end) of each match, or of each term in it."""
        return [
            tuple(item)
            for item in self._send_request("matches", query, doc=self._numbers[id], field=field, terms=terms)
        ]

    def facets(self, query, field, limit=1000):
        """(keyword, count) pairs, by descending count."""
        return [tuple(item) for item in self._send_request("facets", query, field=field, limit=limit)]

    def get_statistics(self, field):
        """max_doc, doc_count, sum_total_term_freq, and terms: [doc_freq, total_term_freq] by term."""
        return self._send_request("statistics", field=field)

    def suggest(self, field, term, limit=5, mode="SUGGEST_WHEN_NOT_IN_INDEX", **settings):
        """DirectSpellChecker's (term, score, doc_freq) triples."""
        words = self._send_request("suggest", field=field, term=term, limit=limit, mode=mode, **settings)
        return [tuple(item) for item in words]
