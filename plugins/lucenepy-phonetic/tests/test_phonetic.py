import pytest

import lucenepy as lp
from lucenepy.testing import assert_analyzes_to, check_analyzer


def make_config(**parameters):
    return {"tokenizer": "standard", "filters": ["lowercase", {"jellyfish": parameters}]}


def test_the_code_shares_the_position_of_its_word():
    assert_analyzes_to(
        make_config(encoder="soundex"), "Robert 42", ["R163", "robert", "42"], position=[0, 0, 1]
    )


def test_the_code_can_replace_the_word():
    assert_analyzes_to(
        make_config(encoder="Soundex", inject=False), "O'Brien Obrian 東", ["O165", "O165", "東"]
    )


def test_search_matches_homophones():
    with lp.Index.temporary(make_config()) as index:
        with index.writer() as writer:
            writer.add_all(
                [{"id": "smith", "body": "Catherine Smith"}, {"id": "jones", "body": "Catherine Jones"}]
            )
        assert [hit["id"] for hit in index.search("+Katherine +Smyth")] == ["smith"]


@pytest.mark.parametrize("encoder", ["Metaphone", "Soundex", "Nysiis"])
def test_filter_satisfies_token_stream_invariants(encoder):
    check_analyzer(make_config(encoder=encoder), graph_offsets=True)
