"""The field setting auto_generate_phrase_queries against Lucene's setAutoGeneratePhraseQueries."""

import random

import pytest

import lucenepy as lp
from tests.lucene.compare import ROUNDS, assert_same_hits
from tests.lucene.index import make_parsed_query
from tests.lucene.test_query_strings import CHAINS, make_config
from tests.support.query_strings import generate_query_string

pytestmark = pytest.mark.lucene

WORDS = ["wi-fi", "wi", "fi", "PowerShot", "power", "shot", "bom", "bill of materials", "tea", "mint", "x1"]


def make_configs(chain):
    config = make_config(CHAINS[chain])
    names, body = ["title", "body", "tag"], config["fields"]["body"]
    config["fields"] |= dict.fromkeys(names, body)
    fields = dict.fromkeys(names, body | {"auto_generate_phrase_queries": True})
    return config | {"fields": config["fields"] | fields}, config


def make_lucene_query(text, fields, operator):
    query = make_parsed_query(text, fields, operator, split_on_whitespace=True)
    return query | {"auto_generate_phrase_queries": True}


@pytest.mark.parametrize("chain", CHAINS)
def test_random_strings_parse_to_the_same_query(lucene, chain):
    rng, (config, lucene_config) = random.Random(chain), make_configs(chain)
    lucene_index = lucene.create_index(lucene_config, [])
    with lp.Index.temporary(config) as index:
        for _ in range(100 * ROUNDS):
            text = f"{generate_query_string(rng)} {' '.join(rng.sample(WORDS, 2))}"
            operator = rng.choice(["OR", "AND"])
            expected = lucene_index.to_string(make_lucene_query(text, "body", operator))
            assert str(index.parse(text, default_fields="body", default_operator=operator)) == expected, text


@pytest.mark.parametrize("fields", [{"body": 1}, {"title": 2, "body": 1}])
def test_searches_have_the_same_hits(lucene, fields):
    rng, (config, lucene_config) = random.Random(1), make_configs("standard")
    documents = [
        {"id": str(number), **{name: " ".join(rng.choices(WORDS, k=4)) for name in ("title", "body")}}
        for number in range(40)
    ]
    lucene_index = lucene.create_index(lucene_config, documents)
    with lp.Index.temporary(config | {"default_fields": fields}) as index:
        with index.writer() as writer:
            for document in documents:
                writer.add(document)
        for _ in range(30 * ROUNDS):
            text, operator = " ".join(rng.sample(WORDS[:5], 2)), rng.choice(["OR", "AND"])
            total, expected = lucene_index.search(make_lucene_query(text, fields, operator), None)
            hits = [(hit.id, hit.score) for hit in index.search(text, 50, default_operator=operator)]
            assert len(hits) == total, text
            assert_same_hits(hits, expected, text)
