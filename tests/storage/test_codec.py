"""The codec reads back what tantivy-py writes without the rest of lucenepy."""

import random
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
import tantivy

from lucenepy.automata.regexp import compile_regexp
from lucenepy.errors import ClosedError
from lucenepy.storage import layout
from lucenepy.storage.codec.snapshot import Snapshot

EDGE_CASE_TERMS = [
    "",
    " ",
    "a b",
    "\x00",
    "\x01\x02",
    "é",
    "日本",
    "😀",
    "x" * 300,
    *map(chr, range(0x21, 0x180)),
]
TERMS = ["a", "b", "c", *(f"w{number}" for number in range(700)), *EDGE_CASE_TERMS]


@pytest.fixture(scope="module", params=[0.0, 0.02, 0.5], ids=lambda fraction: f"{fraction} deleted")
def corpus(request, tmp_path_factory):
    """Return a snapshot, and the tokens of its live documents by doc id."""
    rng = random.Random(7)
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="whitespace")
    builder.add_text_field("keys", tokenizer_name="whitespace", index_option="basic")
    builder.add_bytes_field("stored", stored=True)
    directory = tmp_path_factory.mktemp("index")
    writer = tantivy.Index(builder.build(), str(directory)).writer(num_threads=1)
    weights = [1 / (rank + 1) for rank in range(len(TERMS))]
    token_lists = []
    for segment_size in (1, 128, 900, 257):
        for _ in range(segment_size):
            token_count = rng.choice([0, 1, 5, 40, 40, 40, 3000 * (segment_size == 128)])
            tokens = rng.choices(TERMS, weights, k=token_count)
            joined_text = " ".join(map(layout.escape_term, tokens))
            document = tantivy.Document(text=joined_text, keys=f"{joined_text} id{len(token_lists)}")
            for value in (str(len(token_lists)), "", joined_text):
                document.add_bytes("stored", value.encode())
            writer.add_document(document)
            token_lists.append(tokens)
        writer.commit()
    deleted_rows = set(rng.sample(range(len(token_lists)), int(request.param * len(token_lists))))
    for row in deleted_rows:
        writer.delete_documents_by_term("keys", f"id{row}")
    writer.commit()
    writer.wait_merging_threads()
    snapshot = Snapshot.open(directory)
    rows_by_doc_id = {
        doc_id: int(snapshot.read_short_fields(doc_id)) for doc_id in snapshot.documents.live_doc_ids.tolist()
    }
    assert set(rows_by_doc_id.values()) == set(range(len(token_lists))) - deleted_rows
    return snapshot, {doc_id: token_lists[row] for doc_id, row in rows_by_doc_id.items()}


def build_inverted_index(tokens_by_doc_id):
    """Return the positions by term and doc id."""
    inverted_index = defaultdict(lambda: defaultdict(list))
    for doc_id, tokens in tokens_by_doc_id.items():
        for position, term in enumerate(tokens):
            inverted_index[term][doc_id].append(position)
    return inverted_index


def test_postings_and_positions_round_trip(corpus):
    snapshot: Snapshot = corpus[0]
    tokens_by_doc_id = corpus[1]
    rng = random.Random(1)
    inverted_index = build_inverted_index(tokens_by_doc_id)
    for term in [*TERMS, "absent", "w", "\ud800"]:
        expected_positions = inverted_index[term]
        expected_freqs = {doc_id: len(positions) for doc_id, positions in expected_positions.items()}
        postings = snapshot.get_field("text").get_postings(term)
        assert list(zip(*postings.read(), strict=True)) == list(expected_freqs.items())
        assert (postings.doc_freq, postings.total_freq) == (len(expected_freqs), sum(expected_freqs.values()))
        assert snapshot.get_field("keys").get_postings(term).read()[0].tolist() == list(expected_freqs)

        sample_size = rng.choice([0, 3, 100, len(tokens_by_doc_id)])
        targets = np.array(sorted(rng.sample(list(tokens_by_doc_id), sample_size)), np.int32)
        assert list(zip(*postings.read(targets), strict=True)) == [
            (doc_id, expected_freqs[doc_id]) for doc_id in targets if doc_id in expected_freqs
        ]
        offsets, positions = postings.read_positions(targets)
        actual_positions = [positions[start:end].tolist() for start, end in pairwise(offsets)]
        assert actual_positions == [expected_positions.get(doc_id, []) for doc_id in targets]


@pytest.mark.parametrize("pattern", [".*", "w1.?", "[^w]*", "()", "a b", "[é日😀].*", "\x01.", "nothing"])
def test_scan_returns_postings_of_accepted_terms(corpus, pattern):
    snapshot: Snapshot = corpus[0]
    automaton = compile_regexp(pattern)
    inverted_index = build_inverted_index(corpus[1])
    expected_terms = sorted(filter(automaton.accepts, inverted_index))
    scan = snapshot.get_field("text").scan_postings(automaton)
    assert scan.terms == expected_terms
    assert {(scan.terms[term_id], doc_id, freq) for term_id, doc_id, freq in zip(*scan[1:], strict=True)} == {
        (term, doc_id, len(positions))
        for term in expected_terms
        for doc_id, positions in inverted_index[term].items()
    }


def test_terms_of_document_round_trip(corpus):
    snapshot: Snapshot = corpus[0]
    for doc_id, tokens in list(corpus[1].items())[::37]:
        terms, freqs, positions = snapshot.get_field("text").find_doc_terms(doc_id)
        assert terms == sorted(set(tokens))
        assert np.repeat(np.array(terms, object), freqs).tolist() == [tokens[index] for index in positions]
        assert sorted(positions) == list(range(len(tokens)))


def test_stored_values_round_trip(corpus):
    snapshot: Snapshot = corpus[0]
    for doc_id, tokens in corpus[1].items():
        assert snapshot.read_large_texts(doc_id) == ["", " ".join(map(layout.escape_term, tokens))]


def test_postings_stay_readable_after_snapshot_is_closed(corpus):
    snapshot = Snapshot.open(corpus[0].name)
    postings = snapshot.get_field("text").get_postings("a")
    snapshot.close()
    assert postings.read()[0].tolist() == list(build_inverted_index(corpus[1])["a"])
    with pytest.raises(ClosedError):
        snapshot.get_field("text")


@pytest.mark.parametrize("term", ["a b  c", " ", "a\tb c", "\x01`", "é\xa0 \x7f", "`"])
def test_escape_term_escapes_each_reserved_character(term):
    expected = "".join(
        f"\x01{ord(character) + 0x40:c}" if character <= " " else character for character in term
    )
    assert layout.escape_term(term) == expected
    assert layout.unescape_term(expected) == term
