"""Times the explorer's pages through HTTP, on the books as `lucenepy index --speakers` indexes them."""

import http.client
import re
import shutil
import statistics
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import lucenepy as lp
from benchmarks.corpora import Workspace
from benchmarks.measure import Row
from tests.support.explorer import start_server

SEARCHES = {
    "a word": ["lantern", "whale", "money", "horse", "ghost", "gondola", "railway", "marriage", "fog"],
    "a phrase": ['"my dear"', '"good morning"', '"of the"', '"to be or not to be"', '"his eyes"', '"I say"'],
    "frequent words": ["the", "of the and", "it was the best of times", "what is to be done", "I love you"],
    "a prefix or a fuzzy word": ["lant*", "mon*", "th*", "colour~1", "recieve~2"],
}

type Case = tuple[str, list[dict[str, object]]]  # a view, and the parameters of each request


def prepare_index(workspace: Workspace) -> Path:
    directory = workspace.get_path("explorer")
    if not directory.exists():
        partial = directory.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        with lp.Index.create(partial) as index:
            lp.index_files(index, list(workspace.list_books()), speakers=True)
        partial.rename(directory)
    return directory


def create_cases(index: lp.Index) -> dict[str, Case]:
    sizes = sorted(lp.Corpus(index).count_tokens("book"), key=lambda row: -row.token_count)
    longest_ids = [row.group for row in sizes[:5]]
    speakers = [row.speaker for row in lp.list_speakers(index)[:5]]
    words: list[dict[str, object]] = [{"q": word} for word in SEARCHES["a word"][:5]]

    def add_parameters(**parameters: object) -> list[dict[str, object]]:
        return [word | parameters for word in words]

    return {
        **{f"search for {kind}": ("search", [{"q": q} for q in SEARCHES[kind]]) for kind in SEARCHES},
        "search in the narration": ("search", add_parameters(**{"in": "narration"})),
        "search by speaker": ("search", [{"q": "dear sir", "speaker": name} for name in speakers]),
        "open one of the longest books": ("read", [{"id": id, "q": "night"} for id in longest_ids]),
        "concordance": ("concordance", words),
        "sorted concordance": ("concordance", add_parameters(sort="R1")),
        "dispersion": ("dispersion", words),
        "frequencies by author": ("frequencies", add_parameters(by="author")),
        "frequencies by speaker": ("frequencies", add_parameters(by="speaker")),
        "collocates": ("collocates", words),
        "keywords of the dialogue": ("keywords", [{"in": "dialogue"}]),
        "keywords of a speaker": ("keywords", [{"speaker": name} for name in speakers]),
        "word list": ("ngrams", [{}]),
        "3-grams": ("ngrams", [{"n": 3}]),
        "analysis": ("analysis", [{"text": '"Good morning," said Ada.'}]),
        "overview": ("overview", [{}]),
    }


def time_request(connection: http.client.HTTPConnection, view: str, parameters: dict[str, object]) -> float:
    """Return the milliseconds until the whole page has arrived."""
    start = time.perf_counter()
    connection.request("GET", f"/{view}?{urlencode(parameters)}")
    response = connection.getresponse()
    response.read()
    if response.status != 200:
        raise RuntimeError(f"{view} with {parameters} has status {response.status}")
    return 1000 * (time.perf_counter() - start)


def run_section(workspace: Workspace, name_pattern: str) -> list[Row]:
    """Each request is made twice, in the order of the cases, on one newly started server."""
    with lp.Index.open(prepare_index(workspace)) as index:
        cases = {kind: case for kind, case in create_cases(index).items() if re.search(name_pattern, kind)}
    start = time.perf_counter()
    with start_server(index.path) as (_, url):
        rows: list[Row] = [{"kind": "start the server", "first": round(1000 * (time.perf_counter() - start))}]
        connection = http.client.HTTPConnection(urlsplit(url).netloc)
        for kind, (view, requests) in cases.items():
            first, repeated = ([time_request(connection, view, item) for item in requests] for _ in range(2))
            times = {"first": statistics.median(first), "slowest": max(first)}
            times["repeated"] = statistics.median(repeated)
            rows.append({"kind": kind, **{name: round(value) for name, value in times.items()}})
    return rows
