"""The explorer in real Chromium, which is found on PATH or through the variable CHROMIUM."""

import os
import shutil
from urllib.parse import urlencode

import pytest

from lucenepy.explorer.views import VIEWS
from tests.support.explorer import MARKUP, start_server

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    executable_path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert executable_path, "install chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def server_urls(get_index):
    with (
        start_server(get_index("books").path) as (_, books_url),
        start_server(get_index("markup").path) as (_, markup_url),
    ):
        yield {"books": books_url, "markup": markup_url}


@pytest.fixture
def page(browser, server_urls):
    """A page that fails the test on a dialog, a policy violation or a request to another host."""
    problems = []
    with browser.new_context(base_url=server_urls["books"]) as context:
        page = context.new_page()
        page.on("dialog", problems.append)
        page.on("console", lambda message: "status of 400" in message.text or problems.append(message.text))
        page.on(
            "request",
            lambda request: (
                request.url.startswith(tuple(server_urls.values())) or problems.append(request.url)
            ),
        )
        yield page
    assert problems == []


def press_enter(page):
    with page.expect_navigation():
        page.keyboard.press("Enter")


def press_tab_until(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.locator(f"{selector}:focus").count():
            return
    pytest.fail(f"the Tab key does not reach {selector}")


def test_search_read_and_go_back_by_keyboard(page):
    page.goto("/")
    page.locator("[name=q]:focus").wait_for()
    page.keyboard.type("noon")
    press_enter(page)
    search_url = page.url
    press_tab_until(page, ".explanation > summary")
    page.keyboard.press("Enter")
    assert page.get_by_text("weight(body:noon").is_visible()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    press_enter(page)
    assert page.locator("article mark").all_inner_texts() == ["noon"]
    assert page.locator(".speakers").all_inner_texts() == ["Mr. Orme", "Nora Pike"]
    page.go_back()
    assert (page.url, page.input_value("[name=q]")) == (search_url, "noon")


def test_scope_follows_the_user_between_views(page):
    page.goto("/search?q=fog")
    page.select_option("[name=in]", "dialogue")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="Ann Orme").click()
    page.get_by_role("link", name="Concordance").click()
    page.get_by_role("link", name="after").click()
    page.wait_for_url("**sort=R1*")
    assert [text.split()[0] for text in page.locator("td.right").all_inner_texts()] == [
        'lifting?"',
        "never",
        "would",
    ]
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert len(download.value.path().read_text(encoding="utf-8").splitlines()) == 4


def test_syntax_error_is_shown_at_its_position(page):
    page.goto("/")
    page.fill("[name=q]", "fog ) sea")
    press_enter(page)
    assert page.get_by_role("alert").locator("mark").inner_text() == ")"


@pytest.mark.parametrize("kind", ["books", "markup"])
def test_every_view_fits_a_phone_and_labels_its_controls(page, server_urls, get_index, kind):
    page.set_viewport_size({"width": 360, "height": 740})
    parameters = {"q": "fog", "in": "dialogue", "text": MARKUP, "id": get_index(kind).search("fog")[-1].id}
    for name in VIEWS:
        assert page.goto(f"{server_urls[kind]}/{name}?{urlencode(parameters)}").ok
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name
        controls = page.locator("input:not([type=hidden]), select, textarea")
        assert controls.evaluate_all("all => all.every(one => one.labels.length || one.ariaLabel)"), name


def test_color_scheme_follows_the_system(page):
    page.goto("/")
    red_values = []
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        red_values.append(page.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))"))
    assert red_values[0] > 200 > 60 > red_values[1]
