"""The registry of components: built in, installed under an entry point, or registered at run time."""

import dataclasses
import functools
import importlib
import importlib.metadata
import pkgutil
import threading
from collections.abc import Callable
from types import LazyImportType, ModuleType, SimpleNamespace
from typing import Any

import pluggy

from lucenepy.config.location import ConfigLocation
from lucenepy.config.mappings import describe_unknown_name
from lucenepy.config.parameters import fold_name, get_short_name
from lucenepy.errors import LucenepyError, PluginError
from lucenepy.registry.component import Component, Role, get_declared_components
from lucenepy.registry.reserved_names import is_reserved_name

PROJECT_NAME = "lucenepy"

# A lookup first imports only the module that is named after the component, which keeps start-up short.
_BUILT_IN_PACKAGES: dict[Role, str | None] = {
    "char_filter": "lucenepy.analysis.char_filters",
    "tokenizer": "lucenepy.analysis.tokenizers",
    "filter": "lucenepy.analysis.filters",
    "similarity": "lucenepy.similarity",
    "annotator": "lucenepy.analysis.annotators",
    "embedder": None,
    "file_reader": "lucenepy.sources.readers",
}
# Modules that define a family of components, which a lookup tries next.
_FAMILY_MODULES: dict[Role, list[str]] = {
    "filter": [
        "lucenepy.analysis.filters.language_stemmers",
        "lucenepy.analysis.filters.language_normalizers",
    ]
}

type ComponentKey = tuple[Role, str]  # the role and the folded name

hookimpl = pluggy.HookimplMarker(PROJECT_NAME)
"""The decorator for a plugin module's `register_components(register)` hook."""


class _HookSpecs:
    @pluggy.HookspecMarker(PROJECT_NAME)
    def register_components(self, register: Callable[[Any], None]) -> None:
        """Call `register` with each decorated function or class that the plugin provides."""


class Registry:
    """All available components. Plugins load on first use, and load errors are recorded in `failures`."""

    def __init__(self) -> None:
        self.failures: dict[str, PluginError] = {}  # by source: a module name or an entry point
        self._components: dict[ComponentKey, list[Component]] = {}  # several for one key are a conflict
        self._loaded_sources: set[str] = set()
        self._registered_functions: dict[ComponentKey, object] = {}
        self._lock = threading.RLock()

    def find_component(self, role: Role, name: str, location: ConfigLocation) -> Component:
        """Return the only component with this `role` and `name`, ignoring case and underscores."""
        with self._lock:
            candidates = self._find_candidates(role, name) or self._find_candidates(
                role, get_short_name(name)
            )
            if not candidates:
                self._rescan_plugins()
                candidates = self._find_candidates(role, name)
            if len(candidates) > 1:
                plugins = " and ".join(repr(candidate.plugin) for candidate in candidates)
                raise PluginError(f"the plugins {plugins} each register a {role} named {name!r}; remove one")
            if not candidates:
                raise self._make_lookup_error(role, name, location)
            return candidates[0]

    def list_components(self) -> list[Component]:
        """Return the components that a configuration can name, sorted by role and name."""
        return self._list_roles([role for role in _BUILT_IN_PACKAGES if role != "file_reader"])

    def list_file_readers(self) -> list[Component]:
        """Return the file readers, sorted by name."""
        return self._list_roles(["file_reader"])

    def _list_roles(self, roles: list[Role]) -> list[Component]:
        with self._lock:
            self._load_entry_points()
            for role in roles:
                for module_name in _list_modules(_BUILT_IN_PACKAGES[role]).values():
                    self._load_built_in(module_name)
            keys = sorted(key for key in self._components if key[0] in roles)
            return [component for key in keys for component in self._get_visible_components(key)]

    def add(self, function: object, *, replace: bool = False) -> None:
        """Register a decorated `function`, replacing an earlier definition with the same qualified name.

        With `replace`, it also replaces any other function that was added under its component name.
        """
        plugin = _get_module_name(function)
        components = [
            dataclasses.replace(component, plugin=plugin)
            for component in _require_components(function, plugin)
        ]
        with self._lock:
            for component in components:
                for existing in self._find_candidates(component.role, component.name, is_overriding=True):
                    is_replaceable = _is_overridable(existing) or (
                        replace and existing.function in self._registered_functions.values()
                    )
                    if _get_qualified_name(existing) != _get_qualified_name(component) and not is_replaceable:
                        raise PluginError(
                            f"{component} ({_get_qualified_name(component)}) cannot be registered: "
                            f"{existing} ({_get_qualified_name(existing)}) has that name"
                        )
            for component in components:
                key = component.role, fold_name(component.name)
                candidates = self._components.setdefault(key, [])
                if all(candidate.function is not function for candidate in candidates):
                    candidates[:] = [*filter(_is_overridable, candidates), component]
                    self._registered_functions[key] = function

    def get_registered_functions(self) -> dict[ComponentKey, object]:
        """Return the functions that were passed to `add`, which other processes cannot discover."""
        with self._lock:
            return dict(self._registered_functions)

    def remove(self, function: object) -> None:
        with self._lock:
            self._registered_functions = {
                key: other for key, other in self._registered_functions.items() if other is not function
            }
            for candidates in self._components.values():
                candidates[:] = [candidate for candidate in candidates if candidate.function is not function]

    def _make_lookup_error(self, role: Role, name: str, location: ConfigLocation) -> LucenepyError:
        components = self.list_components()
        valid_names = [component.name for component in components if component.role == role]
        message = describe_unknown_name(role.replace("_", " "), name, valid_names)
        if role == "embedder" and not valid_names:
            message = f"unknown embedder {name!r:.100}; install a plugin such as lucenepy-model2vec"
        for component in components:
            if fold_name(component.name) == fold_name(name):
                message = f"{name!r} is a {component.role}, not a {role}".replace(
                    "char_filter", "char filter"
                )
                break
        error = location.make_error(message)
        if not self.failures:
            return error
        causes = "; ".join(map(str, self.failures.values()))
        return PluginError(f"{error} (It may belong to a broken plugin: {causes})")

    def _rescan_plugins(self) -> None:
        """Load plugins that are newly installed, and retry those that failed or were partly imported."""
        self._loaded_sources -= {PROJECT_NAME, *self.failures}
        self.failures.clear()
        importlib.invalidate_caches()
        self._load_entry_points()

    def _find_candidates(self, role: Role, name: str, *, is_overriding: bool = False) -> list[Component]:
        self._load_entry_points()
        key = role, fold_name(name)
        if (is_overriding or self._components.get(key)) and not is_reserved_name(role, name):
            return self._get_visible_components(key)  # no built-in module needs to be imported
        module_names = _list_modules(_BUILT_IN_PACKAGES[role])
        if fold_name(name) in module_names:
            self._load_built_in(module_names[fold_name(name)])
        for module_name in (*_FAMILY_MODULES.get(role, ()), *module_names.values()):
            if any(candidate.plugin == PROJECT_NAME for candidate in self._components.get(key, [])):
                break
            self._load_built_in(module_name)
        return self._get_visible_components(key)

    def _get_visible_components(self, key: ComponentKey) -> list[Component]:
        """Return the components under `key`, without a built-in one that a plugin overrides."""
        candidates = self._components.get(key, [])
        if len(candidates) < 2:
            return candidates
        return [candidate for candidate in candidates if not _is_overridable(candidate)] or candidates

    def _load_built_in(self, module_name: str) -> None:
        self._load_plugin(
            module_name, PROJECT_NAME, _get_project_version(), lambda: _import_built_in_plugin(module_name)
        )

    def _load_entry_points(self) -> None:
        if PROJECT_NAME not in self._loaded_sources:
            self._loaded_sources.add(PROJECT_NAME)
            for entry in importlib.metadata.entry_points(group=PROJECT_NAME):
                plugin, version = (entry.dist.name, entry.dist.version) if entry.dist else (entry.name, "")
                self._load_plugin(f"{plugin} ({entry.value})", plugin, version, entry.load)

    def _load_plugin(
        self, source: str, plugin: str, version: str, import_plugin: Callable[[], object]
    ) -> None:
        if source in self._loaded_sources:
            return
        self._loaded_sources.add(source)
        try:
            functions = _call_register_hook(import_plugin(), plugin)
            components = [
                component for function in functions for component in _require_components(function, plugin)
            ]
        except (Exception, SystemExit) as error:
            failure = PluginError(f"the plugin {source} failed to load: {type(error).__name__}: {error}")
            failure.__cause__ = error
            self.failures[source] = failure
            return
        for component in components:
            candidates = self._components.setdefault((component.role, fold_name(component.name)), [])
            candidates[:] = [other for other in candidates if other.function is not component.function]
            candidates.append(dataclasses.replace(component, plugin=plugin, version=version))


def _is_overridable(component: Component) -> bool:
    return component.plugin == PROJECT_NAME and not is_reserved_name(component.role, component.name)


def _get_module_name(function: object) -> str:
    return getattr(function, "__module__", None) or "__main__"


def _get_qualified_name(component: Component) -> str:
    function = component.function
    return f"{_get_module_name(function)}.{getattr(function, '__qualname__', type(function).__name__)}"


def _get_loaded_members(module: ModuleType) -> dict[str, Any]:
    """Return the globals of `module` other than unresolved lazy imports, which a scan must not trigger."""
    return {name: member for name, member in vars(module).items() if type(member) is not LazyImportType}


def _call_register_hook(plugin: object, plugin_name: str) -> list[object]:
    """Return the functions that the `register_components` hook of `plugin` registers."""
    manager = pluggy.PluginManager(PROJECT_NAME)
    manager.add_hookspecs(_HookSpecs)
    manager.register(plugin, plugin_name)
    for hook in manager.get_hookcallers(plugin) or []:
        if not hook.has_spec():
            raise PluginError(describe_unknown_name("hook", hook.name, ["register_components"]))
    if not manager.hook.register_components.get_hookimpls():
        raise PluginError("it has no function register_components(register) marked with @hookimpl")
    functions: list[object] = []
    manager.hook.register_components(register=functions.append)
    return functions


def _require_components(function: object, plugin: str) -> tuple[Component, ...]:
    if components := get_declared_components(function):
        return components
    raise PluginError(f"{plugin!r} registers {function!r}, which has no decorator such as @term_filter(name)")


def _import_built_in_plugin(module_name: str) -> object:
    """Import a built-in module, and return a plugin that registers the components that it defines."""
    module = importlib.import_module(module_name)

    @hookimpl
    def register_components(register: Callable[[Any], None]) -> None:
        for member in _get_loaded_members(module).values():
            if get_declared_components(member) and member.__module__ == module_name:
                register(member)

    return SimpleNamespace(register_components=register_components)


@functools.cache
def _list_modules(package: str | None) -> dict[str, str]:
    """Return the qualified names of the modules in `package`, by their folded names."""
    if package is None:
        return {}
    modules = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return {fold_name(module.name): f"{package}.{module.name}" for module in modules}


@functools.cache
def _get_project_version() -> str:
    return importlib.metadata.version(PROJECT_NAME)


registry = Registry()


def register[Function: Callable[..., Any]](function: Function) -> Function:
    """Make a component available by name in this process. Can be used as a decorator.

    Registering a new definition of the same function, as rerunning a notebook cell does, replaces it.

    Args:
        function: A function or class with a component decorator, such as `term_filter`.

    Returns:
        `function`, unchanged.

    Raises:
        PluginError: `function` has no component decorator, or another component has its name.
    """
    registry.add(function)
    return function


def unregister(function: Callable[..., Any]) -> None:
    """Undo `register`. Existing analyzers keep the component.

    Args:
        function: The registered function or class. Any other value is ignored.
    """
    registry.remove(function)
