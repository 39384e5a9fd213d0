"""Indexes of every kind for the explorer's tests, and a server in a subprocess."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import lucenepy as lp
from tests.support.annotated_books import write_books
from tests.support.files import EXAMPLES_DIRECTORY
from tests.support.indexes import add_documents

FORMATS_DIRECTORY = Path(__file__).parents[1] / "index/formats"
MARKUP = "<script>alert(1)</script>\"'><img src=x onerror=alert(1)>{{7*7}}"
UNUSUAL_IDS = ["a/../b?c=d&e#f %2F+", "本/😀", " ", "", "line\nbreak", MARKUP]


def build_books(directory, paragraphs=False):
    index = lp.Index.create(directory / "books.idx", lp.config_for_files("dialogue", paragraphs=paragraphs))
    books = write_books(directory / "books")
    (books / "ferry.txt").rename(books / "Ann-Orme___Ferry.txt")
    (books / "audit.txt").rename(books / "Bo-Vane___Audit.txt")
    lp.index_files(index, books, speakers=True, paragraphs=paragraphs)
    return index


def build_catalogue(directory):
    lines = (EXAMPLES_DIRECTORY / "catalogue.jsonl").read_text(encoding="utf-8").splitlines()
    index = lp.Index.create(directory / "catalogue.idx", EXAMPLES_DIRECTORY / "catalogue.yaml")
    return add_documents(index, map(json.loads, lines))


def build_markup(directory):
    body = f'"fog {MARKUP}" \x1b[31m \u202e fog =fog'
    spans = {name: [(0, len(body), MARKUP)] for name in ("speaker", "chapter")}
    documents = [
        {"id": id, "title": f"={MARKUP}", "author": MARKUP, "body": lp.AnnotatedText(body, spans)}
        for id in UNUSUAL_IDS
    ]
    return add_documents(lp.Index.create(directory / "markup.idx"), documents)


def build_typed(directory):
    """Every field type, several values, missing values, an ordinary field `book`, and an integer id."""
    fields = {"id": "integer", "body": "text", "book": "keyword", "count": "integer", "a:b": "boolean"}
    fields |= {"printed": "date", "price": "float", "location": "geo_point", "details": "json"}
    document = {"id": 1, "body": ["fog one", "two fog"], "book": ["x", ""], "count": 3, "a:b": True}
    document |= {"printed": date(1815, 12, 23), "price": float("inf"), "location": (1, 2)}
    documents = [document | {"details": {"a": [1, {"b": None}]}}, document | {"id": 2}, {"id": 3}]
    return add_documents(lp.Index.create(directory / "typed.idx", {"fields": fields}), documents)


def build_from_fields(directory, fields):
    index = lp.Index.create(directory / "fields.idx", {"fields": fields})
    return add_documents(index, [{"body": "fog"}, {"body": "more fog"}])


def open_archive(directory, name):
    shutil.unpack_archive(FORMATS_DIRECTORY / name, directory)
    return lp.Index.open(next(directory.rglob("meta.json")).parent)


INDEX_BUILDERS = {
    "books": build_books,
    "paragraphs": lambda directory: build_books(directory, paragraphs=True),
    "catalogue": build_catalogue,
    "markup": build_markup,
    "typed": build_typed,
    "empty": lambda directory: lp.Index.create(directory / "empty.idx"),
    "no_id": lambda directory: build_from_fields(directory, {"body": "text"}),
    "unstored": lambda directory: build_from_fields(directory, {"body": {"type": "text", "stored": False}}),
    "no_text": lambda directory: build_from_fields(directory, {"body": "keyword"}),
    "format_1": lambda directory: open_archive(directory, "1.zip"),
    "books_1": lambda directory: open_archive(directory, "books-1.zip"),
}


@contextmanager
def start_server(index_directory):
    """Run `lucenepy serve` on a free port, and yield its process and its URL without the final slash."""
    command = [sys.executable, "-m", "lucenepy", "serve", "--index", index_directory, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            match = re.search(r"(http://127\.0\.0\.1:\d+)/", line)
            assert match, line
            yield process, match[1]
        finally:
            process.kill()
