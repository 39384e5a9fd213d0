"""The JSON and CSV of each view agree with the library."""

import csv
import io

import pytest
from starlette.testclient import TestClient

import lucenepy as lp
from lucenepy.explorer.app import create_app
from lucenepy.explorer.runner import Runner
from lucenepy.explorer.views import VIEWS
from tests.support.explorer import UNUSUAL_IDS
from tests.support.indexes import add_documents


@pytest.fixture
def get_json(get_client):
    def request_json(kind, view, status=200, **parameters):
        response = get_client(kind).get(f"/api/{view}", params=parameters)
        assert response.status_code == status, response.text
        return response.json()

    return request_json


def list_records(table):
    return [tuple(row[name] for name in table["columns"]) for row in table["rows"]]


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({}, {}),
        ({"in": "narration"}, {"default_fields": "body.narration"}),
        ({"speaker": "Orme"}, {"within": {"speaker": "Orme"}}),
        ({"chapter": "2"}, {"within": {"chapter": 2}}),
        ({"filter": "title:audit"}, {"filter": "title:audit"}),
        ({"facet": "author:Bo Vane"}, {"filter": "author:vane"}),
        ({"sort": "-title", "speaker": "", "limit": ""}, {"sort": "-title"}),
    ],
)
@pytest.mark.parametrize("kind", ["books", "paragraphs"])
def test_search_equals_library(get_json, get_index, kind, parameters, options):
    expected = get_index(kind).search("fog", **options)
    result = get_json(kind, "search", q="fog", explain=True, **parameters)
    assert result["total"] == expected.total > 0
    assert [(hit["id"], hit["score"]) for hit in result["hits"]] == [(hit.id, hit.score) for hit in expected]
    assert result["hits"][0]["explanation"]["value"] == expected[0].score
    snippet = result["hits"][0]["snippets"][0]
    assert {snippet["text"][start:end] for start, end in snippet["highlights"]} == {"fog"}


def test_cursor_visits_every_hit_once(get_json, get_index):
    ids, cursor = [], ""
    while cursor is not None:
        result = get_json("paragraphs", "search", q="fog", limit=2, after=cursor)
        ids += [hit["id"] for hit in result["hits"]]
        cursor = result["cursor"]
    assert ids == [hit.id for hit in get_index("paragraphs").search("fog", 100)]


def test_facet_counts_ignore_their_own_selection(get_json):
    result = get_json("catalogue", "search", q="lantern", facet="seller.name:Pike")
    assert result["total"] == 2
    assert result["facets"]["seller.name"] == [{"value": "Orme", "count": 2}, {"value": "Pike", "count": 2}]
    assert result["hits"][0]["fields"]["seller"]["name"] == "Pike"


def test_slow_snippets_are_omitted(get_client, get_json, monkeypatch):
    monkeypatch.setattr("lucenepy.explorer.calls.search._SNIPPET_TIMEOUT_SECONDS", 0)
    assert [hit["snippets"] for hit in get_json("books", "search", q="fog")["hits"]] == [None, None]
    assert "too many words" in get_client("books").get("/search?q=fog").text


def test_reader_accepts_any_query_of_a_search(get_json):
    parameters = {"q": "body.narration:gone noon", "in": "dialogue", "section": 2}
    id = get_json("books", "search", **parameters)["hits"][0]["id"]
    sections = get_json("books", "read", id=id, **parameters)["sections"]
    assert [section["match_count"] for section in sections] == [1, 1]


def test_misspelling_has_a_suggestion(get_json):
    assert get_json("books", "search", q="liftting")["suggestion"] == "lifting"


@pytest.mark.parametrize("kind", ["books", "paragraphs"])
def test_concordance_line_opens_at_its_match(get_json, kind):
    lines = get_json(kind, "concordance", q="fog")
    assert len(lines["rows"]) == lines["total"] == 6
    for line in lines["rows"]:
        reading = get_json(kind, "read", id=line["id"], at=line["start"], q="fog")
        target = reading["target"]
        assert [target, target + 3, ""] in reading["annotations"]["match"]
        assert reading["sections"][reading["section"] - 1]["chapter"] == line["chapter"]
        speakers = [name for start, end, name in reading["annotations"]["speaker"] if start <= target < end]
        assert speakers == ([line["speaker"]] if line["spoken"] else [])


@pytest.mark.parametrize("sort", [[], ["R1", "speaker"]])
def test_concordance_pages_and_csv_equal_library(get_json, get_client, get_index, sort):
    expected = get_index("books").concordance("fog", width=60, sort=sort, show=["author", "title"])
    pages = [get_json("books", "concordance", q="fog", sort=sort, limit=4, offset=n) for n in (0, 4)]
    assert [*list_records(pages[0]), *list_records(pages[1])] == list(map(expected.get_record, expected))
    assert [page["has_more"] for page in pages] == [True, False]
    response = get_client("books").get("/api/concordance.csv", params={"q": "fog", "sort": sort})
    assert response.text == expected.to_csv()


def test_sorting_too_many_lines_samples_them(get_json, monkeypatch):
    monkeypatch.setattr("lucenepy.explorer.calls.occurrences.MAX_ROWS", 4)
    result = get_json("books", "concordance", q="fog", sort="L2")
    assert (result["total"], len(result["rows"]), result["is_sample"]) == (6, 4, True)


@pytest.mark.parametrize("kind", ["books", "paragraphs"])
def test_dispersion_bins_add_up(get_json, kind):
    records = list_records(get_json(kind, "dispersion", q="fog"))
    assert [(record[1], record[2], sum(record[5:])) for record in records] == [
        ("Ferry", 4, 4),
        ("Audit", 2, 2),
    ]


def test_statistics_equal_library(get_json, get_index):
    index = get_index("books")
    speech, narration = lp.Corpus(index, "body.dialogue"), lp.Corpus(index, "body.narration")
    cases = [
        ("frequencies", {}, speech.count_occurrences("fog", "author")),
        ("frequencies", {"by": "speaker"}, speech.count_occurrences("fog", "speaker")),
        (
            "collocates",
            {"left": 1, "sort": "log_dice"},
            speech.find_collocates("fog", (1, 4), sort="log_dice"),
        ),
        ("keywords", {}, speech.find_keywords(narration)),
        ("ngrams", {"n": 2}, [(list(terms), *counts) for terms, *counts in speech.count_ngrams(2)]),
    ]
    for view, parameters, expected in cases:
        records = list_records(get_json("books", view, q="fog", **{"in": "dialogue"}, **parameters))
        assert records == list(expected) != []


def test_frequencies_omit_narration_and_small_groups(get_json):
    result = get_json("books", "frequencies", by=["speaker", "book"], min_token_count=5)
    assert [(row["speaker"], row["title"]) for row in result["rows"]] == [
        ("Nora Pike", "Ferry"),
        ("Nora Vane", "Audit"),
    ]


def test_keywords_of_a_book_are_against_the_others(get_json, get_index):
    result = get_json("books", "keywords", filter="title:audit")
    assert result["against"] == "other_documents"
    assert result["reference_token_count"] == lp.Corpus(get_index("books"), filter="title:ferry").token_count


def test_analysis_has_each_stage(get_json):
    stages = get_json("catalogue", "analysis", text="The Lanterns", field="name")["stages"]
    assert [[token["term"] for token in stages[index]["tokens"]] for index in (0, -1)] == [
        ["The", "Lanterns"],
        ["lantern"],
    ]


def test_overview_equals_index_info(get_json, get_index):
    info, result = lp.index_info(get_index("books").path), get_json("books", "overview")
    assert {(field["name"], field["terms"], field["tokens"]) for field in result["fields"]} == {
        (field.name, field.terms, field.tokens) for field in info.fields
    }
    assert [field.name for field in lp.index_info(info.path, fields=["id"]).fields] == ["id"]
    assert (result["sizes"], result["fields"][0]["top_terms"][0]) == (info.sizes, ["fog", 6])


@pytest.mark.parametrize("id", UNUSUAL_IDS)
def test_any_id_can_be_read(get_json, id):
    assert get_json("markup", "read", id=id)["id"] == id


def test_csv_cells_are_not_formulas(get_client):
    response = get_client("markup").get("/api/concordance.csv?q=fog")
    assert response.headers["content-type"] == "text/csv; charset=utf-8"
    rows = list(csv.DictReader(io.StringIO(response.text)))
    assert {row["title"][:2] for row in rows} == {"'="}
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]


@pytest.mark.parametrize(
    ("view", "parameters", "expected"),
    [
        ("search", {"q": "fog AND"}, {"parameter": "q", "position": 7}),
        ("ngrams", {"filter": "a )"}, {"parameter": "filter", "position": 2}),
        ("search", {"limit": "101"}, {"parameter": "limit"}),
        ("search", {"in": "verse"}, {"parameter": "in"}),
        ("search", {"after": "x"}, {}),
        ("search", {"speaker": "Nobody"}, {}),
        ("collocates", {}, {}),
        ("frequencies", {"by": "body"}, {}),
        ("read", {"id": "missing"}, {"status": 404}),
        ("missing", {}, {"status": 404}),
    ],
)
def test_errors_are_json(get_json, view, parameters, expected):
    report = get_json("books", view, expected.get("status", 400), **parameters)
    assert report["error"] and expected.items() <= report.items()


def test_timeout_applies_to_every_view(get_index):
    client = TestClient(create_app(Runner(get_index("books"), 0)), "http://localhost")
    parameters = {"q": "fog", "in": "dialogue", "id": get_index("books").search("fog")[0].id}
    for path in (f"{prefix}/{name}" for name in VIEWS for prefix in ("", "/api")):
        response = client.get(path, params=parameters)
        assert (path, response.status_code, "--timeout" in response.text) == (path, 422, True)


def test_new_commits_are_seen(tmp_path):
    with lp.Index.create(tmp_path / "index") as index, lp.Index.open(index.path) as other_index:
        client = TestClient(create_app(Runner(index, None)), "http://localhost")
        for count in 1, 2:
            add_documents(other_index, [{"id": str(count), "body": "fog"}])
            assert client.get("/api/search?q=fog").json()["total"] == count
            assert client.get("/api/ngrams").json()["rows"][0]["count"] == count
        (index.path / "meta.json").unlink()
        assert [client.get(path).status_code for path in ("/", "/api/search")] == [503, 503]


def test_openapi_describes_every_view(get_client):
    client = get_client("books")
    paths = client.get("/api/openapi.json").json()["paths"]
    assert {f"/api/{name}" for name in VIEWS} == {path.removesuffix(".csv") for path in paths}
    assert {"q", "in", "after"} <= {entry["name"] for entry in paths["/api/search"]["get"]["parameters"]}
    assert client.get("/docs").status_code == client.get("/redoc").status_code == 404
