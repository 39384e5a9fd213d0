"""Turns a lucenepy configuration, and its documents, into Lucene's fields and values."""

import lucenepy as lp
from tests.lucene import chains, wire

JAVA_TYPES = {
    "text": "text",
    "keyword": "keyword",
    "float": "double",
    "geo_point": "point",
}  # the rest are longs
SUBFIELD_FLAGS = {"dialogue": 1, "narration": 0}


def encode_value(field_type, value):
    if field_type == "vector":
        return {"vector": value.tolist()}
    if field_type == "geo_point":
        return str(lp.GeoPoint(*value))
    return value if field_type in ("text", "keyword") else wire.encode_number(field_type, value)


class Fields:
    """Text reaches Java as tokens if it needs lucenepy's `dialogue` filter, or if `analyze` is given."""

    def __init__(self, config, documents=(), analyze=None, subfields=SUBFIELD_FLAGS):
        fields = {
            name: {"type": field} if isinstance(field, str) else field
            for name, field in config["fields"].items()
        }
        config = config | {"fields": fields}
        self.config, self._analyze, self._subfields = config, analyze, subfields
        self.types = {name: field["type"] for name, field in config["fields"].items()}
        self._multi_valued = {
            name for document in documents for name, value in document.items() if isinstance(value, list)
        }

    def _get_chain(self, name, role="analyzer"):
        field = self.config["fields"][name]
        chain = field.get(role) or field.get("analyzer", "standard")
        return self.config.get("analyzers", {}).get(chain, chain) if isinstance(chain, str) else chain

    def _list_subfields(self, name):
        marks_dialogue = self.types[name] == "text" and {"dialogue", "dialoguepayload"} & {
            *chains.get_filter_names(self._get_chain(name))
        }
        return (
            {f"{name}.{subfield}": SUBFIELD_FLAGS[subfield] for subfield in self._subfields}
            if marks_dialogue
            else {}
        )

    def _needs_lucenepy_tokens(self, name):
        return self.types[name] == "text" and "dialogue" in chains.get_filter_names(self._get_chain(name))

    def _is_pretokenized(self, name):
        return self._needs_lucenepy_tokens(name) or (self._analyze and self.types[name] == "text")

    def iterate_definitions(self):
        for name, field in self.config["fields"].items():
            definition = {
                "type": JAVA_TYPES.get(field["type"], "long"),
                "multi_valued": name in self._multi_valued,
                "omit_norms": not field.get("norms", True),
                "gap": field.get("position_increment_gap", 100),
            }
            if field["type"] == "vector":
                definition["type"] = field["similarity"].upper()
            if field["type"] == "text":
                for role in ("analyzer", "search_analyzer"):
                    definition[role] = chains.to_java_definition(
                        chains.remove_dialogue_filter(self._get_chain(name, role))
                    )
            yield {**definition, "name": name, "source": name}
            for subfield in self._list_subfields(name):
                yield {
                    **definition,
                    "name": subfield,
                    "source": subfield if self._is_pretokenized(name) else name,
                }

    def encode_documents(self, documents):
        """Each document with a list of values for each of its fields."""
        encoded_documents = [{} for _ in documents]
        for name, field_type in self.types.items():
            owners, values = [], []
            for target, document in zip(encoded_documents, documents, strict=True):
                raw_value = document.get(name)
                for value in (
                    [] if raw_value is None else raw_value if isinstance(raw_value, list) else [raw_value]
                ):
                    owners.append(target)
                    values.append(encode_value(field_type, value))
            columns = (
                self._build_token_columns(name, values) if self._is_pretokenized(name) else {name: values}
            )
            for key, column in columns.items():
                for target, value in zip(owners, column, strict=True):
                    target.setdefault(key, []).append(value)
        return encoded_documents

    def _build_token_columns(self, name, texts):
        chain = self._get_chain(name)
        if self._needs_lucenepy_tokens(name):
            analyzer = lp.Analyzer.from_config(chain)
            analyzed = [analyzer.analyze(text) for text in texts]
            lengths = [int(count) for count in analyzer.analyze_batch(texts).position_counts]
        else:
            analyzed = self._analyze(chain, texts)
            lengths = [tokens.positions for tokens in analyzed]

        def build_column(flag):
            return [
                {
                    "tokens": [
                        (
                            token.term,
                            token.position,
                            token.start,
                            token.end,
                            wire.encode_payload(token.payload),
                        )
                        for token in tokens
                        if flag in (None, token.payload)
                    ],
                    "positions": length,
                }
                for tokens, length in zip(analyzed, lengths, strict=True)
            ]

        return {key: build_column(flag) for key, flag in {name: None, **self._list_subfields(name)}.items()}
