"""The decorators that declare components."""

import annotationlib
import functools
import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, Protocol, cast

from lucenepy.config.parameters import Parameter, create_parameter
from lucenepy.errors import PluginError

type Kind = Literal[
    "char_filter",
    "tokenizer",
    "term_filter",
    "column_filter",
    "stream_filter",
    "similarity",
    "file_reader",
    "annotator",
    "embedder",
]
type Role = Literal[
    "char_filter", "tokenizer", "filter", "similarity", "file_reader", "annotator", "embedder"
]

_COMPONENTS_ATTRIBUTE = "__lucenepy_components__"


class Decorator(Protocol):
    """A decorator that preserves the type of the function or class."""

    def __call__[Function: Callable[..., Any]](self, function: Function, /) -> Function: ...


@dataclass(frozen=True)
class Component:
    """A decorated function or class with its options. The registry sets `plugin` and `version`."""

    kind: Kind
    name: str
    function: Callable[..., Any]
    batch: bool = False
    skip_keywords: bool = False
    normalizes: bool = False
    normalize: Callable[..., str] | None = None
    marks_dialogue: bool = False
    changes_terms: bool = True
    per_token: bool = False
    per_character: bool = False
    splits_at_spaces: bool = False
    suffixes: tuple[str, ...] = ()
    detect: Callable[[bytes], bool] | None = None
    plugin: str = ""
    version: str = ""

    def __str__(self) -> str:
        return f"the {self.kind.replace('_', ' ')} {self.name!r} of plugin {self.plugin!r}"

    @property
    def role(self) -> Role:
        """The namespace of `name` in a configuration. The three kinds of token filter share one."""
        match self.kind:
            case "char_filter" | "tokenizer" | "similarity" | "file_reader" | "annotator" | "embedder":
                return self.kind
        return "filter"

    @property
    def help(self) -> str:
        return inspect.getdoc(self.function) or ""

    @functools.cached_property
    def is_factory(self) -> bool:
        """Whether `function` takes only the parameters, and returns the callable that takes the input."""
        if inspect.isclass(self.function):
            return True
        positional = [
            declaration
            for declaration in self._signature.parameters.values()
            if declaration.kind not in (declaration.KEYWORD_ONLY, declaration.VAR_KEYWORD)
        ]
        if self.kind == "similarity":
            positional = [
                declaration for declaration in positional if declaration.default is declaration.empty
            ]
        return len(positional) < self._input_count

    @functools.cached_property
    def parameters(self) -> list[Parameter]:
        """The configurable parameters: all named parameters of `function` other than its inputs."""
        input_count = 0 if self.is_factory else self._input_count
        parameters = []
        for declaration in list(self._signature.parameters.values())[input_count:]:
            if declaration.kind in (declaration.VAR_POSITIONAL, declaration.VAR_KEYWORD):
                continue
            try:
                parameters.append(create_parameter(declaration, self.function))
            except Exception as error:
                context = f"while evaluating the annotation of parameter {declaration.name!r}"
                raise self.make_plugin_error(error, context) from error
        return parameters

    def make_plugin_error(self, error: Exception, context: str) -> PluginError:
        """Wrap `error` in a PluginError that reads "<component> failed <context>: <error>"."""
        return PluginError(f"{self} failed {context}: {type(error).__name__}: {error}")

    @property
    def _input_count(self) -> int:
        return {"similarity": 3, "file_reader": 2}.get(self.kind, 1)

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        # FORWARDREF tolerates undefined names in the annotations of the inputs and the result.
        try:
            return inspect.signature(self.function, annotation_format=annotationlib.Format.FORWARDREF)
        except ValueError:  # a compiled function may have no signature
            return inspect.signature(lambda *inputs: None)
        except Exception as error:
            raise self.make_plugin_error(error, "while evaluating its annotations") from error


def get_declared_components(function: object) -> tuple[Component, ...]:
    """Return the components declared on `function` itself, not on a base class or a wrapped function."""
    components: tuple[Component, ...] = getattr(function, "__dict__", {}).get(_COMPONENTS_ATTRIBUTE, ())
    return tuple(component for component in components if component.function is function)


def _create_decorator(kind: Kind, name: str, **options: Any) -> Decorator:
    if not isinstance(name, str) or not name.strip():
        raise PluginError(f'the {kind} decorator requires a name, as in @{kind}("myName"), not {name!r}')

    def declare_component[Function: Callable[..., Any]](function: Function) -> Function:
        if not callable(function):
            raise PluginError(f"the {kind} {name!r} must be a function or a class, not {function!r:.80}")
        if inspect.isroutine(function) and not inspect.isfunction(function):
            # Attributes cannot be set on bound methods and built-in functions, such as a stemmer's `stem`.
            function = cast(Function, functools.wraps(function)(functools.partial(function)))
        component = Component(kind, name, function, **options)
        setattr(function, _COMPONENTS_ATTRIBUTE, (*get_declared_components(function), component))
        return function

    return declare_component


def term_filter(
    name: str,
    *,
    skip_keywords: bool = False,
    normalizes: bool = False,
    batch: bool = False,
    per_character: bool = False,
) -> Decorator:
    """Declare a token filter that maps a term to a term, to None (removal) or to terms at one position.

    The function runs once per distinct term, so its result must depend only on the term and the parameters.

    Args:
        name: The filter's name in configurations.
        skip_keywords: Leave tokens that are marked as keywords unchanged.
        normalizes: Also apply the filter to the terms of wildcard and fuzzy queries.
        batch: The function takes a list of terms and returns a list of results.
        per_character: The function maps each character to one character regardless of context, so it
            can run once per distinct character.

    Returns:
        A decorator for a function or a class.

    Raises:
        PluginError: `name` is not a non-empty string.
    """
    return _create_decorator(
        "term_filter",
        name,
        per_token=True,
        skip_keywords=skip_keywords,
        normalizes=normalizes,
        batch=batch,
        per_character=per_character,
    )


def column_filter(
    name: str,
    *,
    marks_dialogue: bool = False,
    changes_terms: bool = True,
    per_token: bool = False,
    normalize: Callable[..., str] | None = None,
) -> Decorator:
    """Declare a token filter that maps a `TokenBatch` to a `TokenBatch`.

    Args:
        name: The filter's name in configurations.
        marks_dialogue: The filter sets `spoken`, so the field has dialogue and narration subfields.
        changes_terms: False if the filter sets only `spoken` or payloads, so query analysis can skip it.
        per_token: The filter ignores adjacent tokens, so queries can be analyzed word by word.
        normalize: Called as `normalize(term, **parameters)` on the terms of wildcard and fuzzy queries.

    Returns:
        A decorator for a function or a class.

    Raises:
        PluginError: `name` is not a non-empty string.
    """
    return _create_decorator(
        "column_filter",
        name,
        marks_dialogue=marks_dialogue,
        changes_terms=changes_terms,
        per_token=per_token,
        normalize=normalize,
    )


def stream_filter(
    name: str,
    *,
    marks_dialogue: bool = False,
    changes_terms: bool = True,
    per_token: bool = False,
    normalize: Callable[..., str] | None = None,
) -> Decorator:
    """Declare a token filter that takes an iterator over the `Token`s of one text and yields `Token`s.

    Args:
        name: The filter's name in configurations.
        marks_dialogue: The filter sets `spoken`, so the field has dialogue and narration subfields.
        changes_terms: False if the filter sets only `spoken` or payloads, so query analysis can skip it.
        per_token: The filter ignores adjacent tokens, so queries can be analyzed word by word.
        normalize: Called as `normalize(term, **parameters)` on the terms of wildcard and fuzzy queries.

    Returns:
        A decorator for a function or a class.

    Raises:
        PluginError: `name` is not a non-empty string.
    """
    return _create_decorator(
        "stream_filter",
        name,
        marks_dialogue=marks_dialogue,
        changes_terms=changes_terms,
        per_token=per_token,
        normalize=normalize,
    )


def tokenizer(name: str, *, batch: bool = False, splits_at_spaces: bool = False) -> Decorator:
    """Declare a tokenizer: a function from a text to `(start, end)` offsets or to `Token`s.

    Args:
        name: The tokenizer's name in configurations.
        batch: The function takes a `TextBatch` and returns a `TokenBatch`.
        splits_at_spaces: A space always ends a token and has no other effect, so queries can be analyzed
            word by word.

    Returns:
        A decorator for a function or a class.

    Raises:
        PluginError: `name` is not a non-empty string.
    """
    return _create_decorator("tokenizer", name, batch=batch, splits_at_spaces=splits_at_spaces)


def char_filter(name: str, *, normalizes: bool = False, batch: bool = False) -> Decorator:
    """Declare a char filter: a function from a text to `(start, end, replacement)` edits.

    The function may instead return a text of the same length.

    Args:
        name: The filter's name in configurations.
        normalizes: Also apply the filter to the terms of wildcard and fuzzy queries.
        batch: The function takes a list of texts and returns a list of results.

    Returns:
        A decorator for a function or a class.

    Raises:
        PluginError: `name` is not a non-empty string.
    """
    return _create_decorator("char_filter", name, normalizes=normalizes, batch=batch)


def similarity_model(name: str) -> Decorator:
    """Declare a similarity: a `Similarity` subclass, or a function from `(freqs, lengths, stats)` to scores.

    Args:
        name: The similarity's name in configurations.

    Returns:
        A decorator for a function or a class.

    Raises:
        PluginError: `name` is not a non-empty string.
    """
    return _create_decorator("similarity", name)


def annotator(name: str) -> Decorator:
    """Declare an annotator: a function from a whole text to `(start, end, label)` spans.

    A span may have a fourth element, the aliases by which searches also find its label.

    Args:
        name: The name of the annotator in configurations, and of its annotation in searches.

    Returns:
        A decorator for a function or a class.

    Raises:
        PluginError: `name` is not a non-empty string.
    """
    return _create_decorator("annotator", name)


def embedder(name: str) -> Decorator:
    """Declare an embedder: a function from a list of texts to an array with a vector for each.

    A class, or a function without a positional parameter, is called on first use to load the model. It may
    return an object with `embed_documents(texts)` and, optionally, `embed_query(text)` and `revision`.

    Args:
        name: The embedder's name in configurations.

    Returns:
        A decorator for a function or a class.

    Raises:
        PluginError: `name` is not a non-empty string.
    """
    return _create_decorator("embedder", name)


def file_reader(
    name: str, *, suffixes: str | Iterable[str], detect: Callable[[bytes], bool] | None = None
) -> Decorator:
    """Declare a file reader: a function from a seekable binary stream and a `ReadContext` to documents.

    The function returns a `Book`, or yields a `Book` or a dict of columns for each document. It raises
    ValueError for an invalid file, and yields a ValueError for an invalid row.

    Args:
        name: The reader's name in listings and error messages.
        suffixes: The file name suffixes that it reads, such as ".fb2". It replaces a built-in reader of them.
        detect: For a suffix that several formats share: takes the first 8 KiB of a file, and returns
            whether the file has this reader's format.

    Returns:
        A decorator for a function.

    Raises:
        PluginError: `name` is not a non-empty string, or `suffixes` or `detect` is invalid.
    """
    values = [suffixes] if isinstance(suffixes, str) or not isinstance(suffixes, Iterable) else list(suffixes)
    if not values or not all(
        isinstance(value, str) and re.fullmatch(r"\.[^./\s]+", value) for value in values
    ):
        raise PluginError(
            f"the file reader {name!r} requires suffixes such as ['.fb2'], not {suffixes!r:.80}"
        )
    if detect is not None and not callable(detect):
        raise PluginError(f"detect of the file reader {name!r} must be a function, not {detect!r:.80}")
    return _create_decorator("file_reader", name, suffixes=tuple(map(str.lower, values)), detect=detect)
