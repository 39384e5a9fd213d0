"""nDCG@10 on Cranfield: BM25 in lucenepy and in Lucene, and lucenepy's vector and hybrid search.

The vector and hybrid rows require plugins/lucenepy-model2vec.
"""

import csv
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ir_measures

import lucenepy as lp
from benchmarks.corpora import Workspace
from benchmarks.measure import Row
from tests.lucene.client import Lucene

DEPTH = 100
EMBEDDING = {"type": "vector", "dimensions": 256, "embedder": "model2vec", "source": "body"}


def compute_ndcg_at_10(directory: Path, lucene: Lucene) -> dict[str, float]:
    """Both engines search the abstracts with the `english` analyzer and BM25."""
    queries = lp.read_queries(directory / "queries.jsonl")
    with lp.Index.temporary("english") as index:
        documents = list(lp.read_documents(directory / "corpus.jsonl", schema=index.schema))
        with index.writer() as writer:
            writer.add_all(documents)
        lucenepy_run = _run_queries(index, queries)
    fields = {"id": {"type": "keyword"}, "body": {"type": "text", "analyzer": "english"}}
    lucene_index = lucene.create_index(
        {"fields": fields, "id_field": "id", "default_fields": ["body"]},
        [{name: document[name] for name in fields} for document in documents],
    )
    lucene_run = {
        key: dict(lucene_index.search(lp.escape(text), limit=DEPTH)[1]) for key, text in queries.items()
    }
    return _evaluate_runs(directory, {"lucenepy": lucenepy_run, "Lucene": lucene_run})


def compute_hybrid_ndcg_at_10(directory: Path) -> dict[str, float]:
    """Both fusions have their default parameters, which were not tuned on these queries."""
    texts = lp.read_queries(directory / "queries.jsonl")
    parts = {
        key: [lp.escape(text), lp.KnnFloatVectorQuery("embedding", text, DEPTH)]
        for key, text in texts.items()
    }
    query_builders = {
        "lucenepy, vectors (potion-base-8M)": lambda pair: pair[1],
        "lucenepy, hybrid by reciprocal rank": lp.ReciprocalRankFusionQuery,
        "lucenepy, hybrid by weighted sum": lp.WeightedSumFusionQuery,
    }
    with lp.Index.temporary("english") as index:
        with index.writer() as writer:
            writer.add_fields({"embedding": EMBEDDING})
            writer.add_all(lp.read_documents(directory / "corpus.jsonl", schema=index.schema))
        runs = {
            name: _run_queries(index, {key: build_query(pair) for key, pair in parts.items()})
            for name, build_query in query_builders.items()
        }
    return _evaluate_runs(directory, runs)


def _run_queries(index: lp.Index, queries: Mapping[str, str | lp.Query]) -> list[ir_measures.ScoredDoc]:
    return list(ir_measures.read_trec_run("".join(lp.trec_run(index, queries, DEPTH))))


def _evaluate_runs(directory: Path, runs: Mapping[str, Any]) -> dict[str, float]:
    with (directory / "qrels.tsv").open(encoding="utf-8") as file:
        judgments = [
            ir_measures.Qrel(row["query-id"], row["corpus-id"], int(row["score"]))
            for row in csv.DictReader(file, delimiter="\t")
        ]
    measure = ir_measures.nDCG @ 10
    return {
        engine: ir_measures.calc_aggregate([measure], judgments, run)[measure] for engine, run in runs.items()
    }


def run_section(workspace: Workspace, name_pattern: str) -> list[Row]:
    with Lucene() as lucene:
        ndcg = compute_ndcg_at_10(workspace.data_directory / "cranfield", lucene)
    ndcg |= compute_hybrid_ndcg_at_10(workspace.data_directory / "cranfield")
    return [
        {"kind": engine, "ndcg": value} for engine, value in ndcg.items() if re.search(name_pattern, engine)
    ]
