"""The types that component parameters may have, and the coercion of configuration values to them."""

import base64
import contextlib
import enum
import inspect
import math
import numbers
import re
import typing
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, NamedTuple, TypeAliasType

from lucenepy.config.annotations import (
    evaluate_annotation,
    expand_alias,
    find_aliases,
    get_alias,
    is_recursive_alias,
)

_JAVA_CLASS = re.compile(
    r"(?:\w+\.)*+(\w+?)(?:(?:CharFilter|Tokenizer|TokenFilter|Filter)Factory|Analyzer|Encoder|SynonymParser)"
)
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_ABSTRACT_COLLECTIONS = Sequence, Collection, Iterable
_TYPE_DESCRIPTIONS = {
    bool: "true or false",
    int: "an integer",
    float: "a number",
    str: "text",
    Any: "anything",
}
_MAX_ALIAS_DEPTH = 32


@dataclass(frozen=True)
class Range:
    """The inclusive bounds of a numeric component parameter, as in `Annotated[int, Range(1, 255)]`.

    Attributes:
        minimum: The lower bound, or None for no bound.
        maximum: The upper bound, or None for no bound.
    """

    minimum: float | None = None
    maximum: float | None = None

    def __contains__(self, value: float) -> bool:
        return (self.minimum is None or value >= self.minimum) and (
            self.maximum is None or value <= self.maximum
        )

    def __str__(self) -> str:
        if self.minimum is None or self.maximum is None:
            return f"at most {self.maximum}" if self.minimum is None else f"at least {self.minimum}"
        return f"from {self.minimum} to {self.maximum}"


class Resource(enum.Enum):
    """Marks a list that a configuration may also load from files."""

    WORDS = "words"
    LINES = "lines"
    FILES = "files"


@dataclass(frozen=True)
class ResourceFile:
    """The bytes of a file whose format declares its own encoding, or inline text. Equality ignores `name`."""

    content: bytes | str = field(repr=False)
    name: str = field(default="inline text", compare=False)


type Words = Annotated[tuple[str, ...], Resource.WORDS]
"""The annotation of a word-list parameter: a YAML list, or files with one word per line and `#` comments."""

type Lines = Annotated[tuple[str, ...], Resource.LINES]
"""The annotation of a parameter that takes rules: a YAML list, or files whose lines are passed unchanged."""

type Files = Annotated[tuple[ResourceFile, ...], Resource.FILES]
"""The annotation of a parameter that takes whole files, which the component decodes."""


@dataclass(frozen=True)
class Nested:
    """Marks a parameter whose value configures another component or an analyzer.

    `read(value, location)` validates the value and returns it as JSON-serializable data. If the value
    is a string, `attach_arguments(value, arguments)` merges into it the arguments that the outer component
    does not declare, and returns the result and the arguments that it has not used.
    """

    read: Callable[[Any, Any], object]
    attach_arguments: Callable[[str, dict[Any, Any]], tuple[object, dict[Any, Any]]] | None = None


class ParameterType(NamedTuple):
    """An annotation with its aliases, unions and `Annotated` wrappers flattened."""

    choices: tuple[Any, ...]  # the union's members other than None, in declaration order
    is_optional: bool
    bounds: Range | None
    resource: Resource | None
    nested: Nested | None


class Parameter(NamedTuple):
    """A component parameter. `name` is its camelCase name in YAML, `python_name` its name in Python."""

    name: str
    python_name: str
    annotation: Any
    default: Any

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty


def fold_name(name: str) -> str:
    """Return the form in which names are compared: lowercase, without underscores."""
    return name.lower().replace("_", "")


def get_short_name(name: str) -> str:
    """Return the component name in a Java class name (Stop for solr.StopFilterFactory), or else `name`."""
    match = _JAVA_CLASS.fullmatch(name)
    return match[1] if match else name


def create_parameter(declaration: inspect.Parameter, owner: Callable[..., Any]) -> Parameter:
    """Create the Parameter for `declaration`, from the signature of `owner`.

    The annotation and the aliases in it are evaluated here, so that no later use of them can raise.
    """
    if declaration.annotation is declaration.empty:
        annotation: Any = (
            type(declaration.default) if isinstance(declaration.default, int | float | str) else Any
        )
    else:
        annotation = evaluate_annotation(declaration.annotation, owner)
        for alias in find_aliases(annotation):
            parse_annotation(alias)
    first_word, *other_words = declaration.name.strip("_").split("_")
    name = first_word + "".join(word.capitalize() for word in other_words)
    return Parameter(name, declaration.name, annotation, declaration.default)


def parse_annotation(annotation: Any, *, expand_recursive: bool = True) -> ParameterType:
    """Flatten `annotation`. Of several markers of one class, the outermost applies.

    Unless `expand_recursive` is true, a recursive alias remains a choice, so that a caller that descends
    into member types can terminate.
    """
    choices: list[Any] = []
    markers: list[object] = []

    def visit_node(node: Any, alias_depth: int) -> None:
        if (alias := get_alias(node)) and (expand_recursive or not is_recursive_alias(alias)):
            if alias_depth == _MAX_ALIAS_DEPTH:
                raise TypeError(f"the type alias {alias.__name__} refers to itself outside a collection")
            visit_node(expand_alias(node), alias_depth + 1)
        elif typing.get_origin(node) is Annotated:
            markers.extend(reversed(node.__metadata__))
            visit_node(node.__origin__, alias_depth)
        elif typing.get_origin(node) is typing.Union:
            for member in typing.get_args(node):
                visit_node(member, alias_depth)
        elif node not in choices:
            choices.append(NoneType if node is None else node)

    visit_node(annotation, 0)
    return ParameterType(
        tuple(choice for choice in choices if choice is not NoneType),
        NoneType in choices or Any in choices,
        next((marker for marker in markers if isinstance(marker, Range)), None),
        next((marker for marker in markers if isinstance(marker, Resource)), None),
        next((marker for marker in markers if isinstance(marker, Nested)), None),
    )


def get_member_type(choice: Any) -> Any:
    """Return the member type of a collection type, or None if `choice` is not one."""
    if _get_class(choice) not in (list, tuple, set, frozenset, *_ABSTRACT_COLLECTIONS):
        return None
    return (typing.get_args(choice) or (str,))[0]


def get_tuple_types(choice: Any) -> tuple[Any, ...]:
    """Return the member types of a fixed-length tuple type, or () if `choice` is not one."""
    member_types = typing.get_args(choice)
    return member_types if typing.get_origin(choice) is tuple and ... not in member_types else ()


def get_mapping_types(choice: Any) -> tuple[Any, ...]:
    """Return the key type and the value type of a mapping type, or () if `choice` is not one."""
    return (typing.get_args(choice) or (Any, Any)) if _get_class(choice) in (dict, Mapping) else ()


def get_options(choice: Any) -> dict[Any, Any]:
    """Return the values of a Literal or an Enum by their form in a configuration, or {} for other types."""
    if isinstance(choice, enum.EnumType):
        members: list[enum.Enum] = list(choice)
        return {member.value: member for member in members}
    options: dict[Any, Any] = {}
    for value in typing.get_args(choice) if typing.get_origin(choice) is Literal else ():
        if get_alias(value):  # Literal[Side, "both"], where Side is an alias of other literals
            for literal in parse_annotation(value).choices:
                options |= get_options(literal)
        else:
            options[value] = value
    return options


def is_string_type(annotation: Any) -> bool:
    return annotation is str or parse_annotation(annotation).choices == (str,)


def describe_type(annotation: Any, enclosing_aliases: tuple[TypeAliasType, ...] = ()) -> str:
    """Describe `annotation` in English. An alias in `enclosing_aliases` is named instead of expanded."""
    parameter_type = parse_annotation(annotation, expand_recursive=False)
    if parameter_type.resource is Resource.FILES:
        return "a file or its text"
    if parameter_type.resource:
        return f"a list of {parameter_type.resource.value} or a file"
    description = " or ".join(
        _describe_choice(choice, enclosing_aliases) for choice in parameter_type.choices
    )
    if parameter_type.bounds:
        return f"{description} {parameter_type.bounds}".replace(" at ", " of at ")
    return description


def coerce_value(value: object, annotation: Any, *, split_strings: bool = True) -> Any:
    """Convert `value` to the first choice of `annotation` that accepts it, or raise ValueError.

    Strings are parsed as Solr parses them. With `split_strings`, a comma-separated string is a collection.
    """
    parameter_type = parse_annotation(annotation)
    if value is None and parameter_type.is_optional:
        return None
    bounds = parameter_type.bounds
    for choice in parameter_type.choices:
        with contextlib.suppress(ValueError, OverflowError):
            result = _coerce_to_choice(value, choice, split_strings)
            if bounds is None or not isinstance(result, int | float) or result in bounds:
                return result
    message = f"expected {describe_type(annotation)}, not {'nothing' if value is None else repr(value):.80}"
    if parameter_type.choices == (str,) and value is None:
        message += '; an empty string is written ""'
    elif parameter_type.choices == (str,) and isinstance(value, list | dict):
        message += "; quote text that starts with a bracket"
    raise ValueError(message)


def serialize_value(value: Any) -> Any:
    """Convert a coerced `value` to data that JSON and YAML can represent, or raise ValueError."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, ResourceFile):
        content = value.content
        return content if isinstance(content, str) else {"base64": base64.b64encode(content).decode()}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {serialize_value(key): serialize_value(member) for key, member in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        members = [member if type(member) is str else serialize_value(member) for member in value]
        return members if isinstance(value, Sequence) else sorted(members, key=str)
    raise ValueError(f"only text, numbers, lists and mappings can be serialized, not {value!r:.80}")


def _get_class(annotation: Any) -> Any:
    return typing.get_origin(annotation) or annotation


def _describe_choice(choice: Any, enclosing_aliases: tuple[TypeAliasType, ...]) -> str:
    if alias := get_alias(choice):
        if alias in enclosing_aliases:
            return f"a nested {alias.__name__}"
        return describe_type(expand_alias(choice), (*enclosing_aliases, alias))
    if options := get_options(choice):
        return "one of " + ", ".join(map(str, options))
    if tuple_types := get_tuple_types(choice):
        return "a list of " + ", then ".join(
            describe_type(member, enclosing_aliases) for member in tuple_types
        )
    if member_type := get_member_type(choice):
        return f"a list, each {describe_type(member_type, enclosing_aliases)}"
    if mapping_types := get_mapping_types(choice):
        if parse_annotation(mapping_types[1]).choices == (Any,):
            return "a mapping"
        return f"a mapping, each value {describe_type(mapping_types[1], enclosing_aliases)}"
    return _TYPE_DESCRIPTIONS.get(choice) or f"a {getattr(choice, '__name__', choice)}"


def _coerce_to_choice(value: object, choice: Any, split_strings: bool) -> Any:
    if choice is Any or (choice is str and isinstance(value, str)):
        return value
    if get_member_type(choice):
        return _coerce_collection(value, choice, split_strings)
    if isinstance(value, Mapping) and (mapping_types := get_mapping_types(choice)):
        key_type, value_type = mapping_types
        return {
            coerce_value(key, key_type): coerce_value(member, value_type) for key, member in value.items()
        }
    if isinstance(value, str | numbers.Real):
        return _coerce_scalar(value, choice)
    if isinstance(expected_class := _get_class(choice), type) and isinstance(value, expected_class):
        return value
    raise ValueError


def _coerce_scalar(value: object, choice: Any) -> Any:
    text = str(value.value if isinstance(value, enum.Enum) else value).strip()
    if choice is bool and text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    if choice is int:
        return int(text)
    if choice is float and math.isfinite(float(text)):
        return float(text)
    if choice is str and not isinstance(value, bool):
        return text
    for option_name, option in get_options(choice).items():
        if str(option_name).lower() in (text.lower(), get_short_name(text).lower()):
            return option
    raise ValueError


def _coerce_collection(value: object, choice: Any, split_strings: bool) -> Any:
    split_members = True
    if isinstance(value, str):
        if not split_strings:
            raise ValueError
        value = [part.strip() for part in value.split(",") if part.strip()]
        # Each part is itself a list of one string, so a recursive type would split it without end.
        split_members = not any(map(is_recursive_alias, find_aliases(choice)))
    if not isinstance(value, Iterable) or isinstance(value, Mapping | bytes):
        raise ValueError
    if tuple_types := get_tuple_types(choice):
        pairs = zip(value, tuple_types, strict=True)
        return tuple(coerce_value(*pair, split_strings=split_members) for pair in pairs)
    collection_class, member_type = _get_class(choice), get_member_type(choice)
    is_word_list = is_string_type(member_type)  # which may be long
    members = (
        member
        if is_word_list and type(member) is str
        else coerce_value(member, member_type, split_strings=split_members)
        for member in value
    )
    return (tuple if collection_class in _ABSTRACT_COLLECTIONS else collection_class)(members)
