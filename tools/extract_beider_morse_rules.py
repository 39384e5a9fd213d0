"""Writes the Beider-Morse rule tables of an Apache Commons Codec JAR file as lucenepy's data file.

Usage: python tools/extract_beider_morse_rules.py commons-codec-1.17.2.jar
"""

import gzip
import json
import re
import sys
import zipfile
from pathlib import Path

OUTPUT_PATH = Path(__file__).parents[1] / "lucenepy/analysis/phonetic/beider_morse_rules.json.gz"
_BLOCK_COMMENT = re.compile(r"^/\*.*?\n.*?\*/$", re.MULTILINE | re.DOTALL)
_SIMPLE_CONTEXT = re.compile(r"(\^?)(?:([^\[]*?)|\[(\^?)([^\[]*)\])(\$?)")


def read_rows(directory: zipfile.Path, name: str) -> list[list[str]]:
    rows = []
    for line in _BLOCK_COMMENT.sub("", (directory / f"{name}.txt").read_text("utf-8")).split("\n"):
        row = re.findall(r"[^ \t\r]+", line.partition("//")[0])
        if row:
            rows += read_rows(directory, row[1]) if row[0] == "#include" else [row]
    return rows


def convert_context(context: str) -> str:
    """Return the regular expression for `context`. A string or a single class is literal."""
    if not (match := _SIMPLE_CONTEXT.fullmatch(context)):
        return context
    start, literal, negation, members, end = match.groups()
    body = re.escape(literal) if members is None else f"[{negation}{re.escape(members)}]"
    return start + body + end


def convert_phonemes(expression: str) -> list[tuple[str, list[str] | None]]:
    """Return the text and the languages of each alternative. None stands for any language."""
    alternatives = [expression]
    if expression.startswith("("):
        body = expression[1:-1]
        alternatives = body.rstrip("|").split("|") + [""] * (body.startswith("|") or body.endswith("|"))
    parts = (alternative.removesuffix("]").partition("[") for alternative in alternatives)
    return [(text, languages.split("+") if bracket else None) for text, bracket, languages in parts]


def convert_rule(row: list[str]) -> tuple[object, ...]:
    pattern, left, right, phonemes = (value.removeprefix('"').removesuffix('"') for value in row)
    return (
        pattern,
        left and convert_context(f"{left}$"),
        right and convert_context(f"^{right}"),
        convert_phonemes(phonemes),
    )


def main() -> None:
    directory = zipfile.Path(sys.argv[1], "org/apache/commons/codec/language/bm/")
    tables: dict[str, object] = {}
    for name_type in "ash", "gen", "sep":
        languages = [row[0] for row in read_rows(directory, f"{name_type}_languages")]
        tables[f"{name_type}_languages"] = languages
        tables[f"{name_type}_lang"] = [
            (pattern, names.split("+"), is_accepted == "true")
            for pattern, names, is_accepted in read_rows(directory, f"{name_type}_lang")
        ]
        for stage in "rules", "approx", "exact":
            for language in languages if stage == "rules" else [*languages, "common"]:
                name = f"{name_type}_{stage}_{language}"
                tables[name] = list(map(convert_rule, read_rows(directory, name)))
    OUTPUT_PATH.write_bytes(gzip.compress(json.dumps(tables, ensure_ascii=False).encode(), mtime=0))


if __name__ == "__main__":
    main()
