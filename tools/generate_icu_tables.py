"""Regenerates the ICU tables in lucenepy/analysis/unicode/data from the jars of the Lucene oracle.

Run `python -m tools.generate_icu_tables`. It needs JDK 25 and Maven.
"""

import json
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from lucenepy.analysis.unicode.tables import DATA_DIRECTORY
from tests.lucene.jvm import build_class_path, find_jdk

# Each form is stored as its differences from another one. The standard library provides nfc.
BASE_FORMS = {"nfkc": "nfc", "nfkc_cf": "nfkc", "nfkc_scf": "nfkc_cf", "uts46": "nfkc_cf", "utr30": "nfkc_cf"}


def compute_differences(decompositions: dict[str, str], base: dict[str, str]) -> dict[str, list[list[int]]]:
    """Return the inclusive ranges of code points that map to each string, where `base` differs."""
    ranges_by_target: dict[str, list[list[int]]] = defaultdict(list)
    for code_point in sorted(map(int, decompositions.keys() | base.keys())):
        target = decompositions.get(str(code_point), chr(code_point))
        if target != base.get(str(code_point), chr(code_point)):
            ranges = ranges_by_target[target]
            if ranges and ranges[-1][1] == code_point - 1:
                ranges[-1][1] = code_point
            else:
                ranges.append([code_point, code_point])
    return ranges_by_target


def write_table(name: str, version: str, table: dict[str, Any]) -> None:
    source = f"ICU {version} and Lucene's ICU module, by tools/generate_icu_tables.py"
    lines = (
        f"{json.dumps(key)}:{json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(',', ':'))}"
        for key, value in [("source", source), *sorted(table.items())]
    )
    (DATA_DIRECTORY / f"{name}.json").write_text("{" + ",\n".join(lines) + "}\n")


def write_trie(costs: dict[str, int]) -> None:
    """Write a trie of the words in breadth-first order, so that the children of a node are adjacent."""
    prefixes = {word[:length] for word in costs for length in range(len(word) + 1)}
    nodes = sorted(prefixes, key=lambda prefix: (len(prefix), prefix))
    child_counts = Counter(node[:-1] for node in nodes[1:])
    labels = np.array([0, *(ord(node[-1]) for node in nodes[1:])], np.int32)
    np.savez_compressed(
        DATA_DIRECTORY / "icu_dictionary.npz",
        labels=labels,
        child_counts=np.array([child_counts[node] for node in nodes], np.uint16),
        costs=np.array([costs.get(node, -1) for node in nodes], np.int16),
    )


def main() -> None:
    command = [find_jdk() / "java", "-Dstdout.encoding=UTF-8", "-XX:TieredStopAtLevel=1"]
    command += ["-cp", build_class_path("lucene10"), Path(__file__).with_name("IcuTables.java")]
    data = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    normalization = data["normalization"]
    decompositions = normalization.pop("decompositions")
    for form, base in BASE_FORMS.items():
        mappings = compute_differences(decompositions[form], decompositions[base])
        normalization[form] = {"base": base, "mappings": mappings}
    write_table("icu_normalization", data["version"], normalization)
    write_table("icu_segmentation", data["version"], data["segmentation"])
    write_trie(data["words"])


if __name__ == "__main__":
    main()
