"""The manual's examples run, and its links resolve.

A page's Python blocks run in order in one namespace, in an empty directory. A block whose first line is
`# file: name` is written there instead. A `text` block right after a Python block is what it must print.
"""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import typer

from lucenepy.cli.app import app
from tests.support.markdown import BLOCK, list_anchors, list_relative_links

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
NESTED_READMES = sorted([*ROOT.glob("plugins/*/README.md"), *ROOT.glob("lucenepy/**/README.md")])


def run_page(page):
    import contextlib
    import io

    namespace = sys.modules["__main__"].__dict__
    for language, code, expected in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file_header := re.match(r"# file: (\S+)\n", code):
            Path(file_header[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(file_header[1]).write_text(code[file_header.end() :], encoding="utf-8")
        elif language == "python":
            with contextlib.redirect_stdout(io.StringIO()) as stdout:
                exec(compile(code, page.name, "exec"), namespace)
            if expected:
                assert stdout.getvalue().split() == expected.split(), stdout.getvalue()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path):
    # In a process of their own, because examples register plugins.
    script = "import runpy, sys, pathlib; runpy.run_path(sys.argv[1])['run_page'](pathlib.Path(sys.argv[2]))"
    process = subprocess.run(
        [sys.executable, "-c", script, __file__, page], cwd=tmp_path, capture_output=True, text=True
    )
    if (last_line := process.stderr.strip().rpartition("\n")[2]).startswith(
        "lucenepy.errors.MissingExtraError"
    ):
        pytest.skip(last_line)
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize("page", [*PAGES, *NESTED_READMES], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_anchors_resolve(page):
    broken_links = []
    for link in list_relative_links(page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in list_anchors(target.read_text(encoding="utf-8"))):
            broken_links.append(link)
    assert broken_links == []


def test_anchors_follow_github_rules():
    markdown = "# Lucene's `a_b`: c-d\n```sh\n# comment\n```\n## Limits\n### Limits\n"
    assert list_anchors(markdown) == ["lucenes-a_b-c-d", "limits", "limits-1"]


def test_readme_links_to_every_page():
    links = list_relative_links((ROOT / "README.md").read_text(encoding="utf-8"))
    assert set(PAGES) - {ROOT / link for link in links} == {ROOT / "README.md"}


def test_readme_lists_every_extra_for_users():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    first_cells = re.findall(r"^\| (`.*?) \|", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    expected = set(project["optional-dependencies"]) - {"benchmarks", "browser", "lint", "test"}
    assert set(re.findall(r"\w+", " ".join(first_cells))) == expected


def test_every_command_and_option_is_documented():
    commands = typer.main.get_command(app).commands
    command_page = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    assert set(commands) - set(re.findall(r"^\| `(\w+)", command_page, re.MULTILINE)) == set()

    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES if page.name != "CHANGELOG.md")
    options = {
        option
        for command in commands.values()
        for parameter in command.params
        for option in [*parameter.opts, *parameter.secondary_opts]
        if option.startswith("--")
    }
    assert options - set(re.findall(r"--[\w-]+", manual)) == set()
