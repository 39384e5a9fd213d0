"""Builds Lucene's analyzers from a Solr schema or Elasticsearch's settings, without lucenepy's converter.

Each function yields the analyzer's name in the converted configuration, and its definition for Chains.java.
"""

import json

from lxml import etree

_SOLR_SECTIONS = {"charFilter": "char_filters", "tokenizer": "tokenizer", "filter": "filters"}
# The factory of each Elasticsearch type that has no settings in these configurations.
_PLAIN_FILTERS = {
    "lowercase": "lowercase",
    "trim": "trim",
    "flatten_graph": "flattenGraph",
    "icu_folding": "icuFolding",
    "word_delimiter": "wordDelimiter",
}


def iterate_solr_analyzers(path):
    """Yield each analyzer with the factories, attributes and files that the schema gives."""
    schema = etree.parse(path, etree.XMLParser(resolve_entities=True, remove_comments=True))
    for field_type in schema.iter("fieldType", "fieldtype"):
        for analyzer in field_type.xpath(
            "analyzer[not(@type) or @type='index'][1] | analyzer[@type='query'][1]"
        ):
            chain = {"char_filters": [], "tokenizer": [], "filters": [], "files": {}}
            for element in analyzer.iter(*_SOLR_SECTIONS):
                parameters = dict(element.attrib)
                name = parameters.pop("class", None) or parameters.pop("name")
                chain[_SOLR_SECTIONS[element.tag]].append({"name": name, "parameters": parameters})
                for value in parameters.values():
                    if value.endswith(".txt") and (path.parent / value).is_file():
                        chain["files"][value] = (path.parent / value).read_text("utf-8")
            suffix = "_query" if analyzer.get("type") == "query" else ""
            yield field_type.get("name"), suffix, chain | {"tokenizer": chain["tokenizer"][0]}


def iterate_elasticsearch_analyzers(path, lucene):
    """Yield each analyzer, translated as Elasticsearch's reference describes the types that it uses."""
    analysis = json.loads(path.read_text("utf-8"))["settings"]["analysis"]
    for name, analyzer in analysis["analyzer"].items():
        yield name, "", _ElasticsearchChain(analysis, lucene).build_chain(analyzer)


class _ElasticsearchChain:
    def __init__(self, analysis, lucene):
        self._analysis, self._lucene = analysis, lucene
        self._files = {}
        self._rule_chain = {"char_filters": [], "filters": [], "files": self._files}

    def build_chain(self, analyzer):
        for name in analyzer.get("char_filter", []):
            self._rule_chain["char_filters"].append(self._translate("char_filter", name))
        self._rule_chain["tokenizer"] = self._translate("tokenizer", analyzer["tokenizer"])
        filters = []
        for name in analyzer.get("filter", []):
            filters.append(self._translate("filter", name))
            if filters[-1]["name"] not in ("synonym", "synonymGraph", "multiplexer"):
                self._rule_chain["filters"].append(filters[-1])
        return self._rule_chain | {"filters": filters}

    def _add_file(self, lines):
        name = f"file{len(self._files)}.txt"
        self._files[name] = "\n".join(lines)
        return name

    def _translate(self, section, name):
        factory, parameters = self._find_factory(self._analysis.get(section, {}).get(name, {"type": name}))
        return {"name": factory, "parameters": {key: str(value) for key, value in parameters.items()}}

    def _find_factory(self, definition):
        match definition:
            case {"type": "standard" | "keyword" as name}:
                return name, {}
            case {"type": name} if name in _PLAIN_FILTERS:
                return _PLAIN_FILTERS[name], {}
            case {"type": "html_strip"}:
                return "htmlStrip", {}
            case {"type": "pattern", "pattern": pattern}:
                return "pattern", {"pattern": pattern}
            case {"type": "pattern_replace", "pattern": pattern, "replacement": replacement}:
                return "patternReplace", {"pattern": pattern, "replacement": replacement}
            case {"type": "mapping", "mappings": rules}:
                return "mapping", {
                    "mapping": self._add_file(f'"{rule[0]}" => "{rule[3:]}"' for rule in rules)
                }
            case {"type": "icu_normalizer", "name": form, "mode": mode}:
                return "icuNormalizer2", {"form": form, "mode": mode}
            case {"type": "length", "min": minimum}:
                return "length", {"min": minimum, "max": 2**31 - 1}
            case {"type": "unique", "only_on_same_position": "true" | True}:
                return "removeDuplicates", {}
            case {"type": "edge_ngram", "min_gram": minimum, "max_gram": maximum}:
                return "edgeNGram", {"minGramSize": minimum, "maxGramSize": maximum}
            case {"type": "limit", "max_token_count": count}:
                return "limitTokenCount", {"maxTokenCount": count}
            case {"type": "shingle", "min_shingle_size": minimum, "max_shingle_size": maximum}:
                sizes = {"minShingleSize": minimum, "maxShingleSize": maximum}
                return "shingle", sizes | {"outputUnigrams": definition["output_unigrams"]}
            case {"type": "stop", "stopwords": "_english_"}:
                return "stop", {}
            case {"type": "keep", "keep_words": words}:
                return "keepWord", {"words": self._add_file(words)}
            case {"type": "keyword_marker", "keywords": words}:
                return "keywordMarker", {"protected": self._add_file(words)}
            case {"type": "stemmer", "language": language}:
                return {"english": "porterStem", "possessive_english": "englishPossessive"}[language], {}
            case {"type": "synonym" | "synonym_graph" as name, "synonyms": rules}:
                return name.replace("_g", "G"), {"synonyms": self._add_file(self._analyze_rules(rules))}
            case {"type": "multiplexer", "preserve_original": False, "filters": names}:
                branches = [[self._translate("filter", name)] for name in names]
                return "multiplexer", {"branches": json.dumps(branches)}
        raise AssertionError(f"no translation for {definition}")

    def _analyze_rules(self, rules):
        """Return `rules` with each entry analyzed by the components that precede the filter."""
        rules = [[side.split(",") for side in rule.split("=>")] for rule in rules if rule.strip()]
        entries = [entry.strip() for rule in rules for side in rule for entry in side]
        responses = iter(self._lucene.send_request("analyze", chain=self._rule_chain, texts=entries))
        return [
            "=>".join(
                ",".join(" ".join(token[0] for token in next(responses)["tokens"]) for _ in side)
                for side in rule
            )
            for rule in rules
        ]
