"""Turns saved results into the tables of docs/benchmarks.md."""

import re
import statistics
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import commits, scale, vectors
from benchmarks.measure import Row
from benchmarks.queries import SUITES
from benchmarks.query_cases import MATCH_ALL

MISSING = "–"


def compute_ratio(row: Row, pass_name: str) -> float:
    """Lucene's mean time over ours, in the `warm` or the `first` pass."""
    return float(row[pass_name]["lucene"]["mean"] / row[pass_name]["lucenepy"]["mean"])


def format_ratio(value: float) -> str:
    return f"{value:.2f}x" if value < 10 else f"{value:.0f}x"


def _format_numbers(*values: float) -> str:
    return " / ".join(f"{value:,.0f}" if value >= 10 else f"{value:.1f}" for value in values)


def _format_table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [
        header,
        ["---", *["--:"] * (len(header) - 1)],
        *(row + [""] * (len(header) - len(row)) for row in rows),
    ]
    return "".join(f"| {' | '.join(format_cells)} |\n" for format_cells in lines)


def _format_latencies(rows: list[Row]) -> str:
    def format_cells(row: Row) -> list[str]:
        if "differs" in row:
            return [row["kind"], f"not timed: the hits of `{row['differs']}` differ"]
        warm = [_format_numbers(*row["warm"][engine].values()) for engine in ("lucenepy", "lucene")]
        first = _format_numbers(row["first"]["lucenepy"]["mean"], row["first"]["lucene"]["mean"])
        return [
            row["kind"],
            f"**{format_ratio(compute_ratio(row, 'warm'))}**",
            *warm,
            f"**{format_ratio(compute_ratio(row, 'first'))}**",
            first,
        ]

    header = [
        "query",
        "warm",
        "lucenepy: mean / p50 / p99 µs",
        "Lucene: mean / p50 / p99 µs",
        "first pass",
        "lucenepy / Lucene: mean µs",
    ]
    return _format_table(header, map(format_cells, rows))


def _format_queries(rows: list[Row]) -> str:
    *case_rows, summary = rows
    note = "Segments: {segments}. Peak memory: lucenepy {lucenepy:,} MB, Lucene {lucene:,} MB.".format(
        **summary, **summary["peak_megabytes"]
    )
    if len(timed := [row for row in case_rows if "warm" in row and row["kind"] != MATCH_ALL]) > 1:
        warm, first = (
            statistics.geometric_mean(compute_ratio(row, pass_name) for row in timed)
            for pass_name in ("warm", "first")
        )
        note = f"Geometric mean: {format_ratio(warm)} warm, {format_ratio(first)} on the first pass. {note}"
    return f"{_format_latencies(case_rows)}\n{note}\n"


def _format_languages(rows: list[Row]) -> str:
    def format_cells(row: Row) -> list[str]:
        cells = [f"`{row['kind']}`", f"{row['megabytes']:.2f} MB of {row['text']}"]
        if "differs" in row:
            return [*cells, "not timed: the tokens differ"]
        return [
            *cells,
            f"**{format_ratio(row['lucenepy'] / row['lucene'])}**",
            _format_numbers(row["lucenepy"]),
            _format_numbers(row["lucene"]),
            format_ratio(row["cached"] / row["lucene"]),
        ]

    header = ["preset", "text", "ratio", "lucenepy, MB/s", "Lucene, MB/s", "ratio with all terms cached"]
    return _format_table(header, map(format_cells, rows))


def _format_analysis(rows: list[Row]) -> str:
    def format_cells(row: Row) -> list[str]:
        if "differs" in row:
            return [row["kind"], "not timed: the tokens differ"]
        if "lucene" not in row:
            return [row["kind"], MISSING, _format_numbers(row["lucenepy"]), MISSING]
        return [
            row["kind"],
            f"**{format_ratio(row['lucenepy'] / row['lucene'])}**",
            _format_numbers(row["lucenepy"]),
            _format_numbers(row["lucene"]),
        ]

    table = _format_table(
        ["chain", "ratio", "lucenepy, MB/s", "Lucene, MB/s"],
        (format_cells(row) for row in rows if "kind" in row),
    )
    overheads = [row["term_filter_overhead"] for row in rows if "term_filter_overhead" in row]
    return table + "".join(
        f"\nA term filter in plain Python changes the time of `standard` by {overhead:+.1%}.\n"
        for overhead in overheads
    )


def _format_indexing(rows: list[Row]) -> str:
    def format_cells(row: Row) -> list[str]:
        rates, sizes, peaks = zip(row["lucenepy"].values(), row["lucene"].values(), strict=True)
        size = f"{_format_numbers(*sizes)} ({sizes[0] / sizes[1]:.2f})"
        return [
            row["kind"],
            f"**{format_ratio(rates[0] / rates[1])}**",
            _format_numbers(*rates),
            size,
            _format_numbers(*peaks),
            format_ratio(rates[0] / row["prejoined_tantivy"]["megabytes_a_second"])
            if "prejoined_tantivy" in row
            else MISSING,
            str(row.get("gil_milliseconds_a_megabyte", MISSING)),
        ]

    header = ["corpus", "ratio", "lucenepy / Lucene: MB/s", "index, MB", "peak memory, MB"]
    header += ["ratio to tantivy-py on joined tokens", "GIL, ms per MB"]
    return _format_table(header, map(format_cells, rows))


def _format_peers(rows: list[Row]) -> str:
    lucenepy_row, lines = rows[0], []
    if all("indexing" in row for row in rows):
        labels = ["indexing, MB/s", "index, MB", "peak memory while indexing, MB"]
        lines = [
            [label, *(_format_numbers(row["indexing"][key]) for row in rows)]
            for label, key in zip(labels, lucenepy_row["indexing"], strict=True)
        ]
    for case, lucenepy_latencies in lucenepy_row["searches"].items():
        means = [row["searches"].get(case, {}).get("mean") for row in rows[1:]]
        others = [
            f"{_format_numbers(mean)} (**{format_ratio(mean / lucenepy_latencies['mean'])}**)"
            if mean
            else MISSING
            for mean in means
        ]
        lines.append([f"{case}, mean µs", _format_numbers(lucenepy_latencies["mean"]), *others])
    return _format_table(["work", *(row["engine"] for row in rows)], lines)


def _format_threads(rows: list[Row]) -> str:
    def format_cells(row: Row) -> list[str]:
        rates = [row["lucenepy"], row["lucene"]]
        return [
            row["kind"],
            *(f"{_format_numbers(one, two)} (**{format_ratio(two / one)}**)" for one, two in rates),
        ]

    return _format_table(
        ["query", "lucenepy: queries a second on one thread / two", "Lucene"], map(format_cells, rows)
    )


def _format_process(rows: list[Row]) -> str:
    return _format_table(["process", "seconds"], ([row["kind"], f"{row['seconds']:.2f}"] for row in rows))


def _format_dialogue(rows: list[Row]) -> str:
    lines = ([row["kind"], *(f"{row[key]:.3f}" for key in ("precision", "recall", "f1"))] for row in rows)
    return _format_table(["set", "precision", "recall", "F1"], lines)


def _format_relevance(rows: list[Row]) -> str:
    return _format_table(["engine", "nDCG@10"], ([row["kind"], f"{row['ndcg']:.6f}"] for row in rows))


def _format_matrix(rows: list[Row]) -> str:
    def format_cells(row: Row) -> list[str]:
        lucenepy_row, sklearn_row = row["lucenepy"], row["scikit-learn"]
        pairs = (_format_numbers(lucenepy_row[key], sklearn_row[key]) for key in ("seconds", "megabytes"))
        return [row["kind"], f"**{format_ratio(sklearn_row['seconds'] / lucenepy_row['seconds'])}**", *pairs]

    return _format_table(
        ["work", "ratio", "lucenepy / scikit-learn: seconds", "peak MB"], map(format_cells, rows)
    )


def _format_statistics(rows: list[Row]) -> str:
    keys = "first_ms", "second_ms", "added_megabytes"
    lines = ([row["kind"], *(f"{row[key]:,}" for key in keys)] for row in rows)
    return _format_table(["statistic", "CPU ms, first call", "second call", "added memory, MB"], lines)


def _format_explorer(rows: list[Row]) -> str:
    keys = "first", "slowest", "repeated"
    lines = ([row["kind"], *(f"{row[key]:,}" if key in row else MISSING for key in keys)] for row in rows)
    return _format_table(["page", "ms, first request: median", "slowest", "repeated: median"], lines)


def _format_scale(rows: list[Row]) -> str:
    return _format_table(["input", "size", "CPU seconds", "added memory, MB"], map(scale.format_cells, rows))


def _format_commits(rows: list[Row]) -> str:
    searches = [f"{name}, ms after a commit / warm" for name in commits.SEARCHES]
    return _format_table(["index", *searches, "bytes a document"], map(commits.format_cells, rows))


def _format_vectors(rows: list[Row]) -> str:
    header = ["work", "to Lucene", "to LanceDB", "lucenepy", "Lucene", "LanceDB"]
    return _format_table(header, map(vectors.format_cells, rows))


TABLES: dict[str, Callable[[list[Row]], str]] = {
    "web": _format_latencies,
    "analysis": _format_analysis,
    "components": _format_analysis,
    "languages": _format_languages,
    "indexing": _format_indexing,
    **dict.fromkeys(SUITES, _format_queries),
    "peers": _format_peers,
    "geo": _format_queries,
    "vectors": _format_vectors,
    "threads": _format_threads,
    "process": _format_process,
    "dialogue": _format_dialogue,
    "relevance": _format_relevance,
    "scale": _format_scale,
    "commits": _format_commits,
    "matrix": _format_matrix,
    "explorer": _format_explorer,
    "statistics": _format_statistics,
}


def replace_section(page: Path, name: str, text: str) -> None:
    """Replace the text between `<!-- name -->` and `<!-- /name -->`."""
    pattern = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    spliced, count = pattern.subn(lambda _: f"\n{text}\n", page.read_text(encoding="utf-8"))
    if count != 1:
        raise ValueError(f"{page} should have one marker for {name!r}, and has {count}")
    page.write_text(spliced, encoding="utf-8")
