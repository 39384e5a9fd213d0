"""An index's fields, and the resolution of the field names in queries."""

import dataclasses
import difflib
import fnmatch
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from lucenepy.document.field_types import FieldType, Value, format_as_string, get_field_type
from lucenepy.document.subfields import (
    FLAG_SUBFIELDS,
    MISSING_ANNOTATION_MESSAGE,
    SUBFIELD_NAMES,
    Subfield,
    list_subfields,
)
from lucenepy.document.vectors import VectorSettings
from lucenepy.errors import ArgumentError, LucenepyError, QueryError
from lucenepy.util.validation import describe_value, make_argument_error
lazy from lucenepy.analysis.analyzer import Analyzer
lazy from lucenepy.analysis.annotating import Annotator
lazy from lucenepy.document.collation import Collation, CollationKeyType
lazy from lucenepy.document.embedders import FieldEmbedder
lazy from lucenepy.similarity.base import Similarity

MAX_SORT_VALUE_CHARACTERS = 1024  # a sortable text field's values are truncated to this length
CURRENT_TIME = "NOW"  # as the `default` of a date field, the time at which a document is added

type UnknownFields = Literal["reject", "store", "ignore", "infer"]


@dataclass(frozen=True)
class Field:
    """One field of an index.

    Attributes:
        name: The field's name.
        number: Its index among the schema's fields.
        type: Its type. `type.name` is the name used in a configuration, such as `"text"`.
        stored: Whether its values can be retrieved from a hit.
        analyzer: The analyzer for indexing, or None if the field is not tokenized.
        search_analyzer: The analyzer for queries, or None to use `analyzer`.
        position_increment_gap: The number of positions between consecutive values of a document.
        sortable: Whether a text field also indexes its whole values, for sorting and facets.
        collation: The order of its values in sorts and ranges, or None for the order of code points.
        collation_version: ICU's version of that order.
        annotators: The annotators that label spans of each value of a text field.
        indexed: Whether it can be searched.
        norms: Whether the length of a text field affects scores.
        auto_generate_phrase_queries: Whether a query word that is analyzed into several terms is a phrase.
        copy_to: The names of the fields that also index its values.
        default: The value of a document that has none, or None.
        ignore_above: The length above which the values of a keyword field are not indexed, or None.
        pattern: The pattern of `dynamic_fields` that defines it, if no document has used it yet.
        vector: The `dimensions` and `similarity` of a vector field, or else None.
    """

    name: str
    number: int
    type: FieldType
    stored: bool = True
    analyzer: Analyzer | None = None
    search_analyzer: Analyzer | None = None
    position_increment_gap: int = 100
    sortable: bool = False
    annotators: tuple[Annotator, ...] = ()
    _: dataclasses.KW_ONLY
    collation: Collation | None = None
    collation_version: str = ""
    indexed: bool = True
    norms: bool = True
    auto_generate_phrase_queries: bool = False
    copy_to: tuple[str, ...] = ()
    default: Any = dataclasses.field(default=None, hash=False)
    ignore_above: int | None = None
    pattern: str | None = None
    vector: VectorSettings | None = None

    @property
    def query_analyzer(self) -> Analyzer | None:
        """The analyzer that is applied to query text, or None if the field is not tokenized."""
        return self.search_analyzer or self.analyzer

    @cached_property
    def sort_field(self) -> Field | None:
        """The hidden keyword field with the whole values of a sortable text field, or else None."""
        if not self.sortable:
            return None
        return Field(f"{self.name}#sort", self.number, get_field_type("keyword"), stored=False)

    @cached_property
    def collation_field(self) -> Field | None:
        """The hidden field with the sort keys of a field that has a `collation`, or else None."""
        if not self.collation:
            return None
        return Field(f"{self.name}#collation", self.number, CollationKeyType(self.collation), stored=False)

    @property
    def hidden_fields(self) -> list[Field]:
        """Its `sort_field` and `collation_field`, where it has them."""
        return [field for field in (self.sort_field, self.collation_field) if field]

    @cached_property
    def subfields(self) -> dict[str, Subfield]:
        """The subfields by their full names, such as `body.dialogue`."""
        subfields = list_subfields(self.analyzer) if self.indexed else ()
        return {f"{self.name}.{subfield.name}": subfield for subfield in subfields}

    @cached_property
    def indexed_subfields(self) -> tuple[Subfield, ...]:
        """The subfields whose postings are stored in the index, that is, all except complements."""
        return tuple(subfield for subfield in self.subfields.values() if not subfield.is_complement)

    @cached_property
    def has_flag_payloads(self) -> bool:
        """Whether the field has FLAG_SUBFIELDS, which give each token a default payload."""
        return FLAG_SUBFIELDS[1] in self.indexed_subfields

    def validate_value(self, value: Any) -> Value:
        """Convert a value to the Python type of this field.

        Args:
            value: The value. A number, date or boolean may also be a string, as in a query.

        Returns:
            The converted value.

        Raises:
            ArgumentError: If the field's type does not accept `value`.
        """
        try:
            validated: Any = self.type.validate_value(
                _to_python(value) if isinstance(value, np.generic) else value
            )
            if self.vector:
                self.vector.validate_vector(validated.to_array())
            return validated  # type: ignore[no-any-return]
        except LucenepyError as error:
            raise ArgumentError(f"field {self.name!r}: {error}") from None
        except TypeError, ValueError, OverflowError:
            raise ArgumentError(
                f"field {self.name!r} takes {self.type.description}, not {describe_value(value)}"
            ) from None

    def encode_term(self, value: Any) -> str:
        """Return the term under which `value` is indexed, without analysis.

        Raises:
            ArgumentError: If the field's type does not accept `value`.
        """
        return self.type.encode_term(self.validate_value(value))


@dataclass(frozen=True)
class Schema:
    """The fields of an index, and the defaults of its searches.

    Attributes:
        fields: The fields by name, in the order of the configuration.
        id_field: The name of the field that identifies a document, or None.
        default_fields: The boost of each field that is searched when a query names none.
        similarity: The default similarity.
        dynamic_fields: The definition of the fields that documents may add, by name pattern.
        unknown_fields: What happens to the other keys of a document.
        has_growing_default_fields: Whether each text field that is added joins `default_fields`.
    """

    fields: Mapping[str, Field]
    id_field: str | None
    default_fields: Mapping[str, float]
    similarity: Similarity
    dynamic_fields: Mapping[str, Field] = dataclasses.field(default_factory=dict)
    unknown_fields: UnknownFields = "reject"
    has_growing_default_fields: bool = False

    @cached_property
    def object_paths(self) -> frozenset[str]:
        """The paths of the objects that contain fields: `a` and `a.b` for a field `a.b.c`."""
        return frozenset(name[: dot.start()] for name in self.fields for dot in re.finditer(r"\.", name))

    @cached_property
    def vector_fields(self) -> list[Field]:
        """The fields of type `vector`."""
        return [field for field in self.fields.values() if field.vector]

    @cached_property
    def embedders(self) -> dict[str, FieldEmbedder]:
        """The embedder of each vector field that has one, by field name."""
        return {
            field.name: field.vector.embedder
            for field in self.vector_fields
            if field.vector and field.vector.embedder
        }

    @cached_property
    def copy_sources(self) -> dict[str, list[Field]]:
        """The fields that are copied to each field. They are sorted by name, which all shards agree on."""
        sources = defaultdict(list)
        for name in sorted(name for name, field in self.fields.items() if field.copy_to):
            for target_name in self.fields[name].copy_to:
                sources[target_name].append(self.fields[name])
        return dict(sources)

    def find_field(self, name: str) -> Field | None:
        """Return the field `name`, or the one that the longest matching pattern would add, or None."""
        if field := self.fields.get(name):
            return field
        template = self.dynamic_fields.get(name) or next(
            (template for matcher, template in self._dynamic_matchers if matcher.match(name)), None
        )
        return template and replace(template, name=name)

    def accepts_key(self, name: str) -> bool:
        """Return whether a document may have the key `name`, for some value."""
        may_be_object = name in self.object_paths or any("." in pattern for pattern in self.dynamic_fields)
        return self.unknown_fields != "reject" or may_be_object or self.find_field(name) is not None

    def list_indexed_texts(self, field: Field, stored_fields: Mapping[str, Any]) -> list[str] | None:
        """Return the strings that `field` indexed for a document, or None if they are not all stored.

        A field that is not stored is assumed to have copied values only, if any field is copied to it.
        """
        sources = self.copy_sources.get(field.name, [])
        if not ((field.stored or sources) and all(source.stored for source in sources)):
            return None
        texts = []
        for source in (field, *sources) if field.stored else sources:
            value = format_as_string(stored_fields.get(source.name, []))
            texts += value if isinstance(value, list) else [value]
        return texts

    def resolve(self, name: str) -> tuple[Field, Subfield | None]:
        """Look up a field or a subfield.

        Args:
            name: A field's name, such as `body`, or a subfield's, such as `body.dialogue`.

        Returns:
            The field, and the subfield or None.

        Raises:
            ArgumentError: If `name` is not a string.
            QueryError: If there is no such field or subfield, or it is not indexed.
        """
        if not isinstance(name, str):
            raise make_argument_error("field", "a string", name)
        if (field := self.fields.get(name)) and field.indexed:
            return field, None
        parent_name, _, suffix = name.rpartition(".")
        parent = self.find_field(parent_name) if suffix in SUBFIELD_NAMES else None
        if parent and name in parent.subfields:
            return parent, parent.subfields[name]
        if field := self.find_field(name):
            if not field.indexed:
                raise QueryError(f"field {name!r} is stored but not indexed, so it cannot be searched")
            return field, None
        if parent:
            reason = f"the analyzer of {parent_name!r} {MISSING_ANNOTATION_MESSAGE}"
            raise QueryError(f"there is no field {name!r}: {reason}")
        close_matches = difflib.get_close_matches(name, self.fields, n=1)
        hint = (
            f"did you mean {close_matches[0]!r}?"
            if close_matches
            else f"the fields are {', '.join(self.fields)}"
        )
        raise QueryError(f"there is no field {name!r}; {hint}")

    @cached_property
    def _dynamic_matchers(self) -> list[tuple[re.Pattern[str], Field]]:
        # Only `*` is special. fnmatch translates it to a pattern that does not backtrack.
        return [
            (
                re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", pattern))),
                self.dynamic_fields[pattern],
            )
            for pattern in sorted(self.dynamic_fields, key=len, reverse=True)
        ]


def _to_python(value: np.generic) -> Any:
    return value.astype("datetime64[us]").item() if isinstance(value, np.datetime64) else value.item()
