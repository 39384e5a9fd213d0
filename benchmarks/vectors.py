"""Times nearest-neighbour search beside Lucene's HNSW and LanceDB, on one core and at a minimum recall.

lucenepy runs with its defaults unless they miss that recall. Each other engine gets the least effort that
reaches it, and the fastest of its variants. Their indexes are cached with their build times.
"""

import json
import math
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import lucenepy as lp
from benchmarks import indexes
from benchmarks.corpora import Workspace
from benchmarks.measure import (
    Row,
    measure_megabytes,
    run_in_subprocess,
    summarize_latencies,
    time_call,
    time_passes,
)
from benchmarks.vector_data import AUTHOR_TAG, TAG_PERCENTAGES, VectorData, load_vector_data

K = 10
MIN_RECALL = 0.95
ROUNDS = 3  # the engines alternate, so that drift in the machine's speed affects all
MAX_EFFORT = 256
EFFORT_STEP = 1.05  # the precision of the tuning
SCORE_TOLERANCE = 1e-6  # a hit that ties with the tenth neighbour is correct
BUILD_KIND = "build"


class Case(NamedTuple):
    name: str
    query_set: str
    tag: str | None


CASES = [
    Case("paragraphs", "paragraphs", None),
    Case("web queries", "web", None),
    *(Case(f"paragraphs, filter of {number}%", "paragraphs", f"{number}%") for number in TAG_PERCENTAGES),
    Case("paragraphs, filter of one author", "paragraphs", AUTHOR_TAG),
    Case("web queries, filter of 10%", "web", "10%"),
]


class Variant(NamedTuple):
    """One way to run a case's queries. Both functions take an effort of 1 or more."""

    list_hits: Callable[[float], Sequence[Sequence[int]]]
    time_pass: Callable[[float], list[int]]


class LucenepyEngine:
    def __init__(self, directory: Path, data: VectorData) -> None:
        vector = {"type": "vector", "dimensions": data.vectors.shape[1], "similarity": "cosine"}
        config = {
            "fields": {"id": "keyword", "tag": {"type": "keyword", "stored": False}, "embedding": vector}
        }

        def build_index(count: int) -> None:
            columns = {"id": list(map(str, range(count))), "embedding": data.vectors[:count]}
            with lp.Index.create(directory, config, overwrite=True) as index, index.writer() as writer:
                writer.add_columns(columns | {"tag": [tags.split() for tags in data.tags[:count]]})

        build_index(100)  # loads the kernels
        self.build_seconds = time_call(partial(build_index, len(data.vectors)), time.process_time)
        self._searcher = lp.Index.open(directory).searcher()

    def iterate_variants(self, queries: np.ndarray, tag: str | None) -> Iterator[Variant]:
        def search(effort: float, target: np.ndarray) -> lp.Hits:
            filter = None if tag is None else lp.TermQuery("tag", tag)
            return self._searcher.search(
                lp.KnnFloatVectorQuery("embedding", target, K, filter, oversample=effort)
            )

        yield Variant(
            lambda effort: [[int(hit.id) for hit in search(effort, target)] for target in queries],
            lambda effort: time_passes(partial(search, effort), queries, 0)[0],
        )


class LuceneEngine:
    def __init__(self, directory: Path, data: VectorData, jvm: Any) -> None:
        self._jvm, self._matrix_path = jvm, directory.with_suffix(".f32")
        self._request = {"directory": str(directory), "matrix": str(self._matrix_path), "limit": K}
        self._request["dimensions"] = data.vectors.shape[1]

        def build_index() -> float:
            data.vectors.tofile(self._matrix_path)
            return jvm.send_request("build_vectors", **self._request, tags=data.tags)

        self.build_seconds = _build_once(directory, build_index)
        assert jvm.send_request("open_vectors", **self._request) == 1, "expected one segment"

    def iterate_variants(self, queries: np.ndarray, tag: str | None) -> Iterator[Variant]:
        """Yield the default search and, with a filter, Lucene's filtered graph search (ACORN)."""
        queries.tofile(self._matrix_path)
        for threshold in (0, 100) if tag else (0,):
            send = partial(self._send_request, tag=tag, filtered_search_threshold=threshold)
            send("time_vectors", 20, warm_up=True)
            yield Variant(partial(send, "search_vectors"), partial(send, "time_vectors"))

    def _send_request(self, operation: str, effort: float, **options: Any) -> Any:
        return self._jvm.send_request(operation, **self._request, **options, k=math.ceil(K * effort))


class LanceEngine:
    """Its HNSW index with scalar quantization, with the graph parameters of Lucene."""

    def __init__(self, directory: Path, data: VectorData) -> None:
        import lancedb
        import pyarrow as pa
        from lancedb.index import Bitmap, IvfHnswSq

        self._columns = {
            tag: f"tag{number}" for number, tag in enumerate(sorted({case.tag for case in CASES} - {None}))
        }
        columns = {
            "id": np.arange(len(data.vectors)),
            "embedding": pa.FixedSizeListArray.from_arrays(data.vectors.ravel(), data.vectors.shape[1]),
        } | {name: [tag in tags.split() for tags in data.tags] for tag, name in self._columns.items()}

        def build_index() -> None:
            table = lancedb.connect(directory).create_table("documents", pa.table(columns))
            table.create_index(
                "embedding", config=IvfHnswSq(distance_type="cosine", m=16, ef_construction=100)
            )
            for name in self._columns.values():
                table.create_index(name, config=Bitmap())

        self.build_seconds = _build_once(directory, partial(time_call, build_index, time.process_time))
        self._table = lancedb.connect(directory).open_table("documents")

    def iterate_variants(self, queries: np.ndarray, tag: str | None) -> Iterator[Variant]:
        def search(effort: float, target: np.ndarray) -> list[int]:
            query = self._table.search(target).distance_type("cosine").select(["id", "_distance"]).limit(K)
            query = query.refine_factor(2).ef(math.ceil(2 * K * effort))
            query = query.where(f"{self._columns[tag]} = true", prefilter=True) if tag else query
            return query.to_arrow()["id"].to_pylist()

        yield Variant(
            lambda effort: [search(effort, target) for target in queries],
            lambda effort: time_passes(partial(search, effort), queries, 0)[0],
        )


def _build_once(directory: Path, build_index: Callable[[], float]) -> float:
    """Return the CPU seconds that `build_index` reported, in this run or in an earlier one."""
    path = directory.with_suffix(".json")
    if not (path.exists() and directory.exists()):
        path.unlink(missing_ok=True)
        indexes.remove_directory(directory)
        path.write_text(json.dumps(build_index()))
    return float(json.loads(path.read_text()))


def _find_min_effort(compute_recall: Callable[[float], float]) -> tuple[float, float]:
    """Return the least effort that reaches MIN_RECALL, or else the greatest, and its recall."""
    low = high = 1.0
    while (recall := compute_recall(high)) < MIN_RECALL and high < MAX_EFFORT:
        low, high = high, 4 * high
    while recall >= MIN_RECALL and high > EFFORT_STEP * low:
        middle = math.sqrt(low * high)
        if (middle_recall := compute_recall(middle)) >= MIN_RECALL:
            high, recall = middle, middle_recall
        else:
            low = middle
    return high, recall


def _measure_case(case: Case, data: VectorData, engines: dict[str, Any]) -> Row:
    queries = data.queries[case.query_set]
    min_scores = data.find_min_scores(queries, case.tag, K) - SCORE_TOLERANCE

    def compute_recall(variant: Variant, effort: float) -> float:
        triples = zip(variant.list_hits(effort), queries, min_scores, strict=True)
        hit_count = sum(np.count_nonzero(data.vectors[ids] @ query >= score) for ids, query, score in triples)
        return float(hit_count / (K * len(queries)))

    tuned = [
        (name, variant, *_find_min_effort(partial(compute_recall, variant)), [])
        for name, engine in engines.items()
        for variant in engine.iterate_variants(queries, case.tag)
    ]
    for _ in range(ROUNDS):
        for _, variant, effort, _, timings in tuned:
            timings.append(variant.time_pass(effort))
    results = [
        (name, {"recall": recall, "effort": round(effort, 2), **summarize_latencies(timings)})
        for name, _, effort, recall, timings in tuned
    ]
    results.sort(key=lambda pair: (pair[1]["recall"] < MIN_RECALL, pair[1]["mean"]), reverse=True)
    return {"kind": case.name} | dict(results)  # each engine's best result is its last


def _measure_on_one_core(workspace: Workspace, name_pattern: str) -> list[Row]:
    data = load_vector_data(workspace)
    directories = {name: workspace.get_path(f"{name}-vectors") for name in ("lucenepy", "lucene", "lancedb")}
    with indexes.start_lucene(heap="3g") as jvm:  # before the pinning, so that it compiles on another core
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # Faiss and LanceDB size their pools by it
        engines: dict[str, Any] = {
            "lucenepy": LucenepyEngine(directories["lucenepy"], data),
            "lucene": LuceneEngine(directories["lucene"], data, jvm),
            "lancedb": LanceEngine(directories["lancedb"], data),
        }
        build_row = {"kind": BUILD_KIND, "shape": data.vectors.shape} | {
            name: {
                "seconds": round(engine.build_seconds, 1),
                "megabytes": measure_megabytes(directories[name]),
            }
            for name, engine in engines.items()
        }
        cases = [case for case in CASES if re.search(name_pattern, case.name)]
        return [build_row, *(_measure_case(case, data, engines) for case in cases)]


def run_section(workspace: Workspace, name_pattern: str) -> list[Row]:
    """Return a row for building, and one for each case."""
    return run_in_subprocess(_measure_on_one_core, workspace, name_pattern)


def format_cells(row: Row) -> list[str]:
    """Return the work, the ratios of Lucene's and LanceDB's times to ours, and each engine's figures."""
    results = [row[name] for name in ("lucenepy", "lucene", "lancedb")]
    if row["kind"] == BUILD_KIND:
        label, key = "build {:,} × {}".format(*row["shape"]), "seconds"
        cells = [f"{result['seconds']} CPU s, {result['megabytes']:,.0f} MB" for result in results]
    else:
        label, key = row["kind"], "mean"
        cells = [f"{result['mean']:,.0f} µs, recall {result['recall']:.3f}" for result in results]
    return [label, *(f"**{result[key] / results[0][key]:.1f}x**" for result in results[1:]), *cells]
