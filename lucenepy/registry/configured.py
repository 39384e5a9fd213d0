"""A component with its arguments, read from one entry of a configuration."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lucenepy.config.location import ConfigLocation
from lucenepy.config.mappings import convert_value, read_mapping
from lucenepy.config.parameters import (
    Parameter,
    fold_name,
    get_mapping_types,
    get_member_type,
    get_tuple_types,
    parse_annotation,
    serialize_value,
)
from lucenepy.errors import ConfigError, MissingExtraError, PluginError
from lucenepy.registry.component import Component, Role
from lucenepy.registry.plugins import registry
from lucenepy.registry.resources import RuleError, locate_rule_error, read_resource, split_file_names

_NAME_KEYS = "name", "class"
_VERSION_KEY = fold_name("luceneMatchVersion")  # every Lucene factory accepts it


class ComponentInfo(NamedTuple):
    """The identity and origin of a component.

    Attributes:
        kind: The name of its decorator, such as "term_filter".
        name: Its name in configurations.
        plugin: The distribution that provides it or, after `register`, the module that defines it.
        version: The version of that distribution, or "" after `register`.
    """

    kind: str
    name: str
    plugin: str
    version: str


@dataclass(frozen=True)
class ConfiguredComponent:
    """A component and the arguments that a configuration passes to it."""

    component: Component
    arguments: dict[str, Any]  # coerced, by Python name
    raw_arguments: dict[str, Any]  # as in the configuration, by YAML name
    location: ConfigLocation

    @property
    def config(self) -> str | dict[str, dict[str, Any]]:
        """An equivalent JSON-serializable entry, with word lists and rules inlined."""
        serialized = {}
        for parameter in self.component.parameters:
            if parameter.python_name in self.arguments:
                try:
                    serialized[parameter.name] = serialize_value(self.arguments[parameter.python_name])
                except ValueError as error:
                    raise (self.location / parameter.name).make_error(str(error)) from None
        return {self.component.name: serialized} if serialized else self.component.name

    @property
    def info(self) -> ComponentInfo:
        component = self.component
        return ComponentInfo(component.kind, component.name, component.plugin, component.version)

    def build(self) -> Any:
        """Return the similarity, or the callable that takes the component's input."""
        function = self.component.function
        if not self.component.is_factory:
            return functools.partial(function, **self.arguments) if self.arguments else function
        try:
            return function(**self.arguments)
        except MissingExtraError, PluginError:
            raise
        except ValueError as error:
            raise self._make_config_error(error) from error
        except Exception as error:
            raise self.component.make_plugin_error(error, "during initialization") from error

    def _make_config_error(self, error: ValueError) -> ConfigError:
        """Add the most precise location available to an `error` that the factory raised."""
        name, location = self.component.name, self.location
        for parameter in self.component.parameters:
            if isinstance(error, RuleError) and parse_annotation(parameter.annotation).resource:
                raw_value = self.raw_arguments.get(parameter.name)
                if located_error := locate_rule_error(error, raw_value, location / parameter.name):
                    return located_error
        location_has_name = location.keys and fold_name(str(location.keys[-1])) == fold_name(name)
        return location.make_error(str(error) if location_has_name else f"{name}: {error}")


def configure_component(role: Role, entry: object, location: ConfigLocation) -> ConfiguredComponent:
    """Read `entry`: a name, `{name: {parameters}}`, or Solr's `{"name" or "class": name, parameters}`."""
    name, raw_arguments, arguments_location = _split_entry(role, entry, location)
    component = registry.find_component(role, name, location)
    if isinstance(raw_arguments, Mapping):
        raw_arguments = normalize_solr_arguments(component, raw_arguments)
    raw_arguments = read_mapping(
        {} if raw_arguments is None else raw_arguments,
        [parameter.name for parameter in component.parameters],
        arguments_location,
        f"{component.name} parameter",
    )
    arguments = {}
    for parameter in component.parameters:
        if parameter.name in raw_arguments:
            arguments[parameter.python_name] = _read_argument(
                raw_arguments[parameter.name], parameter, arguments_location / parameter.name
            )
        elif parameter.required:
            raise arguments_location.make_error(f"{component.name} requires the parameter {parameter.name!r}")
    return ConfiguredComponent(component, arguments, raw_arguments, arguments_location)


def normalize_solr_arguments(component: Component, raw_arguments: Mapping[Any, Any]) -> dict[Any, Any]:
    """Drop luceneMatchVersion, and move keys such as `tokenizerFactory.pattern` to a nested component."""
    nested_by_name = {
        fold_name(parameter.name): parse_annotation(parameter.annotation).nested
        for parameter in component.parameters
    }
    declared = {key: value for key, value in raw_arguments.items() if fold_name(str(key)) in nested_by_name}
    undeclared = {
        key: value
        for key, value in raw_arguments.items()
        if key not in declared and fold_name(str(key)) != _VERSION_KEY
    }
    for key, value in declared.items():
        nested = nested_by_name[fold_name(key)]
        if undeclared and nested and nested.attach_arguments and isinstance(value, str):
            declared[key], undeclared = nested.attach_arguments(value, undeclared)
    return declared | undeclared


def iterate_file_names(component: Component, raw_arguments: Mapping[Any, Any]) -> Iterator[str]:
    """Yield the files that the Solr attributes `raw_arguments` name, including those of wrapped filters."""
    types = {
        fold_name(parameter.name): parse_annotation(parameter.annotation)
        for parameter in component.parameters
    }
    for key, value in normalize_solr_arguments(component, raw_arguments).items():
        if (parameter_type := types.get(fold_name(str(key)))) is None:
            continue
        if parameter_type.resource and isinstance(value, str):
            yield from split_file_names(value)
        elif parameter_type.nested and isinstance(value, list):
            for entry in value:
                name, arguments, location = _split_entry("filter", entry, ConfigLocation())
                if isinstance(arguments, Mapping):
                    yield from iterate_file_names(
                        registry.find_component("filter", name, location), arguments
                    )


def _split_entry(role: Role, entry: object, location: ConfigLocation) -> tuple[str, object, ConfigLocation]:
    """Return the component name in `entry`, its raw arguments, and their location."""
    if isinstance(entry, str):
        return entry, None, location
    if isinstance(entry, Mapping):
        for name_key, name in entry.items():
            if fold_name(str(name_key)) in _NAME_KEYS and isinstance(name, str):
                return name, {key: value for key, value in entry.items() if key != name_key}, location
        if len(entry) == 1:
            [(name, raw_arguments)] = entry.items()
            return str(name), raw_arguments, location / str(name)
    raise location.make_error(
        f"a {role.replace('_', ' ')} must be a name, or one name with its parameters indented under it, "
        f"not {entry!r:.80}"
    )


def _read_argument(value: object, parameter: Parameter, location: ConfigLocation) -> Any:
    return convert_value(
        _resolve_references(value, parameter.annotation, location), parameter.annotation, location
    )


def _resolve_references(value: object, annotation: Any, location: ConfigLocation) -> object:
    """Load the files, resolve the paths and read the nested components in `value`, at any depth."""
    parameter_type = parse_annotation(annotation)
    if parameter_type.resource:
        return read_resource(value, parameter_type.resource, location)
    if Path in parameter_type.choices and isinstance(value, str | Path):
        return location.resolve_path(value).absolute()
    if parameter_type.nested and value is not None:
        return parameter_type.nested.read(value, location)
    for choice in parameter_type.choices:
        if isinstance(value, Mapping) and (mapping_types := get_mapping_types(choice)):
            return {
                key: _resolve_references(member, mapping_types[1], location / str(key))
                for key, member in value.items()
            }
        if not (member_type := get_member_type(choice)):
            continue
        if isinstance(value, str) and Path in parse_annotation(member_type).choices:
            value = split_file_names(value)
        if isinstance(value, list | tuple) and (member_type is not str or get_tuple_types(choice)):
            member_types = itertools.chain(get_tuple_types(choice), itertools.repeat(member_type))
            return [
                _resolve_references(member, next(member_types), location / index)
                for index, member in enumerate(value)
            ]
    return value
