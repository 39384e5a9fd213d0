"""The pages of every kind of index: their links, their escaping, and invalid parameters."""

import random
from collections import Counter, deque
from urllib.parse import parse_qsl, urlsplit

import lxml.html
import pytest
from starlette.testclient import TestClient

from lucenepy.explorer.app import create_app
from lucenepy.explorer.runner import Runner
from lucenepy.explorer.views import VIEWS
from lucenepy.explorer.warm_up import warm_up
from tests.support.explorer import INDEX_BUILDERS, MARKUP
from tests.support.indexes import ROUNDS

UNUSUAL_VALUES = [
    *[
        "",
        " ",
        "0",
        "1",
        "-1",
        "1e9",
        "9" * 30,
        "nan",
        "true",
        "\x00",
        "😀",
        "é" * 2001,
        MARKUP,
        "-",
        "_score",
    ],
    *[
        "fog",
        "*",
        "*:*",
        "fog*",
        "/[/",
        '"a b"~99999999999',
        "\\ud800",
        "fog^1e39",
        "(" * 64 + "fog" + ")" * 64,
    ],
    *["id", "body", "title", "book", "speaker", "chapter", "count", "price", "location", "details", "R1"],
    *["body:fog", "id:1", "price:x", "location:1,2", "details:a", "printed:[* TO NOW]", "body.dialogue"],
    *["dialogue", "narration", "other_documents", "rate", "geodist(location,1,2)", "seller.name", "match"],
]


def get_page(client, url, status=200, **parameters):
    response = client.get(url, params=parameters or None)
    assert response.status_code == status, (url, response.text)
    return lxml.html.fromstring(response.text)


def assert_is_inert(page):
    assert not page.xpath("//script | //img | //style | //@style | //@*[starts-with(name(), 'on')]")
    assert all(url.startswith(("/", "#")) and url[:2] != "//" for url in page.xpath("//@href | //@action"))
    assert not {"\x1b", "\u202e"} & set(page.text_content())


@pytest.mark.parametrize("kind", INDEX_BUILDERS)
def test_links_work(get_client, get_index, kind):
    """Follow a link of each form: each distinct path and set of parameter names."""
    warm_up(Runner(get_index(kind), 0))
    word = {"catalogue": "lantern", "no_text": "body:fog"}.get(kind, "fog")
    client, urls, form_counts = get_client(kind), deque(["/", f"/search?q={word}&limit=1"]), Counter()
    while urls and form_counts.total() < 50 * ROUNDS:
        url = urls.popleft()
        path, query = urlsplit(url)[2:4]
        if form_counts[form := (path, frozenset(dict(parse_qsl(query))))] == ROUNDS:
            continue
        form_counts[form] += 1
        if path.startswith("/api/"):
            assert client.get(url).status_code == 200, url
        else:
            assert_is_inert(page := get_page(client, url))
            urls += page.xpath("//a/@href[starts-with(., '/')]")
    assert {f"/{name}" for name in VIEWS} - {path for path, _ in form_counts} <= {"/read"}


@pytest.mark.parametrize("kind", INDEX_BUILDERS)
def test_no_parameter_value_causes_a_server_error(get_client, get_index, kind):
    client, generator = get_client(kind), random.Random(kind)
    ids = [hit.id for hit in get_index(kind).search("*:*")] or [""]
    for view in [*VIEWS.values()] * 6 * ROUNDS:
        names = [field.alias or name for name, field in view.parameter_type.model_fields.items()] or ["q"]
        parameters = {"q": "fog", "id": generator.choice(ids)}
        parameters |= {name: generator.choice(UNUSUAL_VALUES) for name in generator.choices(names, k=2)}
        path = generator.choice(["/{}", "/{}", "/api/{}", "/api/{}.csv"]).format(view.name)
        response = client.get(path, params=parameters)
        assert response.status_code in (200, 400, 404), (path, parameters)
        if not path.startswith("/api/"):
            assert_is_inert(lxml.html.fromstring(response.text))


def test_markup_stays_text(get_client):
    page = get_page(get_client("markup"), "/read", id=MARKUP, q="fog")
    assert page.xpath("string(//h1)") == f"={MARKUP}"
    assert page.xpath("string(//*[@class='speakers'])") == MARKUP
    assert MARKUP in page.xpath("string(//*[@class='paragraph']/p)")


def test_syntax_error_is_marked_and_the_form_is_kept(get_client):
    page = get_page(get_client("books"), "/search", 400, q="fog ) <b>", speaker="Orme")
    assert page.xpath("//*[@role='alert']/pre//text()") == ["fog ", ")", " <b>"]
    assert (page.forms[0].fields["q"], page.forms[0].fields["speaker"]) == ("fog ) <b>", "Orme")


@pytest.mark.parametrize("kind", ["books", "paragraphs"])
def test_reader_shades_speech_and_marks_the_target(get_client, kind):
    client = get_client(kind)
    page = get_page(client, get_page(client, "/concordance?q=fog").xpath("//td/a/@href")[1])
    paragraph = page.xpath("//*[@class='paragraph'][.//*[@id='at']]")[0]
    assert paragraph.xpath("string(*[@class='speakers'])") == "Nora Pike"
    assert "".join(paragraph.xpath(".//*[@class='speech']//text()")) == '"The fog never lifts before noon,"'
    assert paragraph.xpath(".//*[@id='at']/following-sibling::*[1]/mark/text()") == ["fog"]
    assert page.xpath("//aside//li//bdi/text()") == ["Chapter I", "Chapter II"]


@pytest.mark.parametrize(
    ("kind", "url", "expected"),
    [
        ("empty", "/", "The index is empty"),
        ("unstored", "/concordance?q=fog", "not stored"),
        ("unstored", "/read?id=0", "not stored"),
        ("no_text", "/ngrams", "needs a text field"),
        ("catalogue", "/search?q=lantern&in=dialogue", "does not separate dialogue"),
        ("books", "/keywords", "compare two parts"),
        ("books", "/concordance?q=absent", "does not occur"),
    ],
)
def test_view_without_a_result_says_why(get_client, kind, url, expected):
    assert expected in get_page(get_client(kind), url).xpath("string(//*[@class='notice'])")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(host, 200) for host in ("localhost:80", "127.0.0.1", "[::1]:8000", "Books.example")],
        *[(host, 400) for host in ("other.example", "localhost.example", "a.example:1@localhost", "")],
    ],
)
def test_host_is_checked(get_index, host, status):
    client = TestClient(create_app(Runner(get_index("empty"), None), ["books.example"]), "http://127.0.0.1")
    response = client.get("/api/search", headers={"Host": host})
    assert response.status_code == status
    assert response.headers["content-security-policy"].startswith("default-src 'none'")


def test_only_reading_is_allowed(get_client):
    assert [get_client("books").post(path).status_code for path in ("/search", "/api/search")] == [405, 405]
