"""Imports point down the layers that docs/architecture.md lists, and form no cycle."""

import ast
import graphlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"__main__"},
    {"cli"},
    {"cluster", "explorer"},
    {"sources", "matrix", "testing", "convert"},
    {"index", "corpus"},
    {"search"},
    {"reader"},
    {"document"},
    {"storage", "similarity", "analysis"},
    {"registry", "display"},
    {"automata", "config"},
    {"util"},
    {"errors"},
]
DEPTHS = {package: depth for depth, layer in enumerate(LAYERS) for package in layer}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((ROOT / "lucenepy").rglob("*.py"))
}


def iterate_imports(source):
    """Yield the modules that `source` imports, in functions and under TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"relative import on line {node.lineno}"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in MODULES else node.module


def read_imports(module):
    return set(iterate_imports(MODULES[module].read_text(encoding="utf-8")))


def get_package(module):
    return [*module.split("."), None][1]


@pytest.mark.parametrize("package", sorted(set(map(get_package, MODULES)) - {None}))
def test_imports_point_down(package):
    for module in (module for module in MODULES if get_package(module) == package):
        for imported in read_imports(module):
            if imported.partition(".")[0] == "tantivy":
                assert module.startswith("lucenepy.storage.writing."), f"{module} imports tantivy"
            if imported in MODULES and get_package(imported) != package:
                assert DEPTHS.get(get_package(imported), -1) > DEPTHS[package], f"{module} imports {imported}"


def test_imports_form_no_cycle():
    graph = {module: read_imports(module) & MODULES.keys() for module in MODULES}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        pytest.fail(f"import cycle: {' <- '.join(error.args[1])}")


def test_deferred_imports_count():
    source = "lazy from lucenepy.util import jit\ndef load():\n    from lucenepy.errors import QueryError\n"
    assert set(iterate_imports(source)) == {"lucenepy.util.jit", "lucenepy.errors"}
