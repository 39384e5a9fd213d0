"""Times lucenepy beside Lucene and its Python peers.

Only a run on the whole data, without --kinds, rewrites benchmarks/results and docs/benchmarks.md.
"""

import argparse
import functools
import importlib.metadata
import json
import os
import platform
import re
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import (
    analysis,
    chart,
    commits,
    corpus_statistics,
    cranfield,
    dialogue,
    explorer,
    geo,
    indexing,
    languages,
    matrix,
    peers,
    process,
    queries,
    report,
    scale,
    threads,
    vectors,
    web,
)
from benchmarks.corpora import Workspace
from benchmarks.measure import Row
from benchmarks.queries import SUITES
from tests.lucene.jvm import JAVA_DIRECTORY, find_jdk

ROOT = Path(__file__).parents[1]


def score_dialogue(workspace: Workspace, name_pattern: str) -> list[Row]:
    scores = dialogue.score_directory(workspace.data_directory / "speech")
    return [
        {"kind": name, **score._asdict()} for name, score in scores.items() if re.search(name_pattern, name)
    ]


SECTIONS: dict[str, Callable[[Workspace, str], list[Row]]] = {
    "web": web.run_section,
    "indexing": indexing.run_section,
    **{name: functools.partial(queries.run_section, name=name) for name in SUITES},
    "geo": geo.run_section,
    "vectors": vectors.run_section,
    "threads": threads.run_section,
    "analysis": analysis.run_chains,
    "process": process.run_section,
    "dialogue": score_dialogue,
    "relevance": cranfield.run_section,
    "matrix": matrix.run_section,
    "statistics": corpus_statistics.run_section,
    "explorer": explorer.run_section,
    "peers": peers.run_section,
    "components": analysis.run_components,
    "languages": languages.run_section,
    "commits": commits.run_section,
    "scale": scale.run_section,
}


def describe_machine() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    java = subprocess.check_output([find_jdk() / "java", "--version"], text=True).split()[1]
    packages = [f"{name} {importlib.metadata.version(name)}" for name in ("numba", "tantivy", "bm25s")]
    pom = (JAVA_DIRECTORY / "lucene10/pom.xml").read_text()
    [lucene_version] = re.findall(r"lucene-core</artifactId>\s*<version>(.*?)<", pom)
    software = [
        f"lucenepy {importlib.metadata.version('lucenepy')}",
        f"Lucene {lucene_version}",
        f"Python {platform.python_version()}",
        f"Java {java}",
        *packages,
        f"SQLite {sqlite3.sqlite_version}",
    ]
    return f"{os.cpu_count()} cores of {processor[0]}; {', '.join(software)}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument(
        "--kinds", default="", help="time only the rows whose name this regular expression finds"
    )
    parser.add_argument("--fraction", type=float, default=1.0, help="the share of the books to use")
    parser.add_argument(
        "--data",
        type=Path,
        default=ROOT.parent / "shared/data",
        help="contains books/, cranfield/, queries/ and speech/",
    )
    parser.add_argument(
        "--work", type=Path, default=ROOT / "build/benchmarks", help="keeps corpora and indexes"
    )
    parser.add_argument("--report", action="store_true", help="time nothing; write the saved results again")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)!r}; the sections are {', '.join(SECTIONS)}")
    if not 0 < arguments.fraction <= 1:
        parser.error("--fraction must be above 0 and at most 1")
    if not arguments.report and not (arguments.data / "books").is_dir():
        parser.error(f"{arguments.data} has no directory 'books'; set the data directory with --data")
    return arguments


def publish_results(directory: Path, is_full_run: bool) -> None:
    saved = {
        path.stem: json.loads(path.read_text()) for path in directory.glob("*.json") if path.stem in SECTIONS
    }
    rows = {name: result["rows"] for name, result in saved.items()}
    chart.draw_chart(rows, ROOT / "docs/benchmarks.svg" if is_full_run else directory / "chart.png")
    if is_full_run:
        page = ROOT / "docs/benchmarks.md"
        sections_by_machine: dict[str, list[str]] = {}
        for name, result in sorted(saved.items()):
            sections_by_machine.setdefault(result["machine"], []).append(f"`{name}`")
        lines = (f"- {machine}: {', '.join(names)}.\n" for machine, names in sections_by_machine.items())
        report.replace_section(page, "machine", "".join(sorted(lines, reverse=True)))
        for name in saved:
            report.replace_section(page, name, report.TABLES[name](rows[name]))


def main() -> None:
    arguments = parse_arguments()
    workspace = Workspace(arguments.data.resolve(), arguments.work.resolve(), arguments.fraction)
    is_full_run = arguments.fraction == 1 and not arguments.kinds
    directory = ROOT / "benchmarks/results" if is_full_run else workspace.get_path("results")
    directory.mkdir(exist_ok=True)
    if arguments.report:
        publish_results(directory, is_full_run)
        return
    mismatched_cases = []
    for name in arguments.sections or SECTIONS:
        start = time.perf_counter()
        rows = SECTIONS[name](workspace, arguments.kinds)
        lines = ",\n".join(json.dumps(row) for row in rows)
        (directory / f"{name}.json").write_text(
            f'{{"machine": {json.dumps(describe_machine())}, "rows": [\n{lines}\n]}}\n'
        )
        print(f"## {name} ({time.perf_counter() - start:.0f} s)\n\n{report.TABLES[name](rows)}", flush=True)
        mismatched_cases += [row["kind"] for row in rows if "differs" in row]
        publish_results(directory, is_full_run)
    if mismatched_cases:
        sys.exit(f"the results differ from Lucene's: {', '.join(mismatched_cases)}")


if __name__ == "__main__":
    main()
