"""Corpus.open_text, on whole books and on paragraphs."""

import itertools

import pytest

import lucenepy as lp
from tests.support.annotated_books import BOOKS, write_books
from tests.support.indexes import add_documents


@pytest.fixture(scope="module", params=[False, True], ids=["whole", "paragraphs"])
def index(request, tmp_path_factory):
    with lp.Index.temporary(lp.config_for_files("dialogue", paragraphs=request.param)) as index:
        books = write_books(tmp_path_factory.mktemp("text") / "books")
        lp.index_files(index, books, speakers=True, paragraphs=request.param)
        yield index


def list_spans(text, name):
    return [(text[start:end].strip('",?'), label) for start, end, label in text.annotations.get(name, ())]


def test_chapters_have_their_speech_speakers_and_matches(index):
    text = lp.Corpus(index, "body.dialogue").open_text(index.search("noon")[0].id, "fog")
    assert text.id.endswith("ferry.txt") and text.fields["title"] == "ferry"
    assert text.read() == BOOKS["ferry"]
    assert [(section.chapter, section.match_count) for section in text.sections] == [("I", 2), ("II", 1)]
    chapter = text.read(text.sections[1].start, text.sections[1].end)
    assert chapter.startswith("CHAPTER II")
    assert list_spans(chapter, "dialogue") == [("I told you that the fog would go", "")]
    assert list_spans(chapter, "speaker") == [("I told you that the fog would go", "Nora Pike")]
    assert chapter.annotations["match"] == ((chapter.rindex("fog"), chapter.rindex("fog") + 3, ""),)


def test_any_range_is_a_slice(index):
    text = lp.Corpus(index).open_text(index.search("noon")[0].id)
    for start, end in itertools.product(range(0, text.length + 20, 11), repeat=2):
        assert text.read(start, end) == BOOKS["ferry"][start:end]


def test_matches_follow_within_and_filter(index):
    id = index.search("noon")[0].id
    assert len(lp.Corpus(index, within={"speaker": "Orme"}).open_text(id, "fog").match_offsets) == 1
    assert lp.Corpus(index, filter="title:audit").open_text(id, "fog").match_offsets == []


def test_corpus_lists_its_annotations_and_counts_its_terms(index):
    corpus = lp.Corpus(index, "body.dialogue", filter="title:audit")
    assert (corpus.annotations, corpus.term_count) == (["chapter", "speaker"], 4)


def test_cached_span_sizes_depend_on_the_field_and_the_documents(index):
    corpora = [lp.Corpus(index), lp.Corpus(index, "body.dialogue"), lp.Corpus(index, filter="title:audit")]
    for corpus, name in itertools.product(corpora * 2, ["speaker", "chapter"]):
        assert sum(row.token_count for row in corpus.count_tokens(name)) == corpus.token_count


@pytest.mark.parametrize("body", ["", "word " * 50_000, "A line.\n\n" * 20_000, "字" * 130_000], ids=len)
def test_sections_cover_the_text_and_are_bounded(body):
    with add_documents(lp.Index.temporary(), [{"id": "a", "body": body}]) as index:
        text = lp.Corpus(index).open_text("a")
        parts = [text.read(section.start, section.end) for section in text.sections]
    assert "".join(parts) == body
    assert len(parts) == max(-(-len(body) // 60_000), 1) and max(map(len, parts)) < 65_000


def test_gaps_between_paragraphs_are_bounded():
    with lp.Index.temporary(lp.config_for_files("dialogue", paragraphs=True)) as index:
        offsets = {"a": 0, "b": 10**15}
        add_documents(index, [{"id": id, "book": "x", "offset": offsets[id], "body": id} for id in offsets])
        text = lp.Corpus(index).open_text("x")
        assert text.read().split() == ["a", "b"] and text.length < 30_000


def test_errors():
    config = {"fields": {"id": "keyword", "body": {"type": "text", "stored": False}}}
    with add_documents(lp.Index.temporary(config), [{"id": "a", "body": "fog"}]) as index:
        with pytest.raises(lp.NotFoundError, match="no document has the id 'b'"):
            lp.Corpus(index).open_text("b")
        with pytest.raises(lp.NotFoundError, match="'body' is not stored"):
            lp.Corpus(index).open_text("a")
