"""Splitting texts into chunks, and indexing files as chunks."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lucenepy as lp

FRAGMENTS = [
    "Tea",
    "oar",
    " ",
    " ",
    ". ",
    "? ",
    "\n",
    "\n\n",
    "。",
    "東京",
    "e\u0301",
    "\u200d",
    "x" * 30,
    '"',
    "\r",
]


def split_texts(text, size, overlap):
    return [chunk.text for chunk in lp.split_chunks(text, size, overlap)]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join), st.integers(1, 50), st.floats(0, 0.5))
def test_chunks_cover_the_text_within_the_limits(text, size, overlap_share):
    overlap = int(size * overlap_share)
    chunks = lp.split_chunks(text, size, overlap)
    spans = [(offset, offset + len(chunk)) for offset, chunk in chunks]
    for (start, end), chunk in zip(spans, chunks, strict=True):
        assert 0 < end - start <= size
        assert text[start:end] == chunk.text == chunk.text.strip()
    for (start, end), (next_start, next_end) in pairwise(spans):
        assert start < next_start and end < next_end and end - next_start <= overlap
    covered = {index for span in spans for index in range(*span)}
    assert all(index in covered or character.isspace() for index, character in enumerate(text))


@pytest.mark.parametrize(
    ("text", "size", "overlap", "expected"),
    [
        (" \n", 10, 0, []),
        ("One. Two. Six. Ten.", 10, 5, ["One. Two.", "Two. Six.", "Six. Ten."]),
        ("Go on. Mr. Orme came.", 16, 8, ["Go on.", "Mr. Orme came."]),
        ("One two six.\n\nTen. Eleven.", 20, 0, ["One two six.", "Ten. Eleven."]),
        ("One.\n\nTwo. Eleven twelve.", 20, 0, ["One.\n\nTwo.", "Eleven twelve."]),
        ("one two six ten", 8, 3, ["one two", "two six", "six ten"]),
        ("雨が降る。風が吹く。", 7, 0, ["雨が降る。", "風が吹く。"]),
        ("abcdefghij", 6, 2, ["abcdef", "efghij"]),
        ("e\u0301" * 3, 3, 0, ["e\u0301"] * 3),
    ],
)
def test_boundaries(text, size, overlap, expected):
    assert split_texts(text, size, overlap) == expected


@pytest.mark.parametrize("fragment", ["x", ".", " ", "\n", "x ", "\u0301", '."', ".\n "])
def test_output_of_a_repetitive_text_is_proportional_to_it(fragment):
    text = "A" + fragment * 100_000 + "z"
    assert sum(map(len, split_texts(text, 1000, 500))) <= 2 * len(text)


def test_chunks_keep_their_annotations():
    text = lp.AnnotatedText("One. Two.", {"speaker": [(0, 8, "Ada")]})
    assert [list(chunk.annotations["speaker"]) for chunk in split_texts(text, 5, 0)] == [
        [(0, 4, "Ada")],
        [(0, 3, "Ada")],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chunk_size": 0}, "chunk_size must be"),
        ({"chunk_size": 10, "chunk_overlap": 6}, "chunk_overlap must be an integer from 0 to 5"),
        ({"chunk_overlap": 1}, "requires chunk_size"),
        ({"chunk_size": 10, "paragraphs": True}, "cannot be combined"),
    ],
)
def test_invalid_options_are_rejected(tmp_path, options, message):
    with pytest.raises(lp.ArgumentError, match=message):
        list(lp.read_documents(tmp_path, **options))


def test_later_runs_replace_chunks_and_keep_the_settings(tmp_path):
    def sync_bodies(**options):
        assert not lp.index_files(index, tmp_path, **options).errors
        return sorted(hit["body"] for hit in index.search("*:*", 100))

    (path := tmp_path / "a.txt").write_text("One. Two. Six.")
    with lp.Index.temporary() as index:
        assert sync_bodies(chunk_size=5) == ["One.", "Six.", "Two."]
        [hit] = index.search("two")
        assert (hit.id, hit["book"], hit["chunk"], hit["offset"]) == (f"{path}#2", str(path), 2, 5)
        assert dict(hit) == list(lp.read_documents(path, chunk_size=5))[1]
        assert lp.index_files(index, tmp_path).unchanged == 1
        path.write_text("Ten.")
        (tmp_path / "b.txt").write_text("Tea. Oar.")
        assert sync_bodies() == ["Oar.", "Tea.", "Ten."]
        assert sync_bodies(chunk_size=9) == ["Tea. Oar.", "Ten."]
        assert sync_bodies(paragraphs=False) == ["Tea. Oar.", "Ten."]
        assert str(path) in index


def test_speakers_that_are_added_later_come_from_the_whole_book(tmp_path):
    (tmp_path / "a.txt").write_text('"Bring the lantern. Bring the oars. Bring the tea," said Mr. Orme.')
    with lp.Index.temporary() as index:
        lp.index_files(index, tmp_path, chunk_size=35)
        lp.index_files(index, tmp_path, speakers=True)
        assert index.count("lantern", within={"speaker": "Mr. Orme"}) == 1
