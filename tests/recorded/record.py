"""Records Lucene's results for cases.py: `python -m tests.recorded.record`."""

from pathlib import Path

from lucenepy.similarity.explanation import format_java_float
from tests.lucene.client import Lucene, Lucene4
from tests.recorded.cases import CASES, CONFIG, DOCUMENTS

ANSWERS_DIRECTORY = Path(__file__).parent / "answers"


def format_transcript(query, hits, top_explanation):
    """Format `query`, the (id, score) pairs in `hits`, and the explanation of the top hit."""
    ranking = ", ".join(f"{document_id} {format_java_float(score)}" for document_id, score in hits)
    return f"query: {query!r}\nhits: {ranking}\n{top_explanation}".rstrip()


def iterate_lucene_transcripts(lucene, lucene4):
    index, index4 = lucene.create_index(CONFIG, DOCUMENTS), lucene4.create_index(CONFIG, DOCUMENTS)
    for name, cases in CASES.items():
        transcripts = []
        for query, similarity in cases:
            oracle = index4 if similarity.is_legacy else index
            hits = oracle.search(query, similarity).hits
            transcripts.append(format_transcript(query, hits, oracle.explain(query, hits[0][0], similarity)))
        yield ANSWERS_DIRECTORY / f"{name}.txt", "\n\n".join(transcripts) + "\n"


if __name__ == "__main__":
    with Lucene() as lucene, Lucene4(lucene) as lucene4:
        for path, text in iterate_lucene_transcripts(lucene, lucene4):
            path.write_text(text, encoding="utf-8")
