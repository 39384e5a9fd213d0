"""Query: the base class of all queries."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ClassVar

from lucenepy.errors import ArgumentError, LimitError, PluginError
from lucenepy.search.checked_weight import CheckedWeight, make_result_error, wrap_query_errors
from lucenepy.search.context import SearchContext
from lucenepy.search.weight import Weight

MAX_CLAUSES = 1024
MAX_DEPTH = 80


class Query:  # not an ABC, because isinstance with an ABC measurably slows every search
    """An immutable, hashable description of which documents match and how they score.

    `a & b` matches documents that match both queries, and `a | b` those that match either. A subclass defines
    `create_weight`, or a `rewrite` that returns another query.
    """

    # The leaf count and depth of this query's tree. `register_children` sets them for a compound query.
    _clause_count: ClassVar[int] = 1
    _depth: ClassVar[int] = 0
    # Whether the tree may contain a top-k query, such as a nearest-neighbour one, which needs prefiltering.
    _selects_top_docs: ClassVar[bool] = False
    # `&` and `|` create a BooleanQuery, which depends on this class, so the `queries` package sets this.
    _combine: ClassVar[staticmethod[..., Query]]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Validate third-party queries wherever they are nested, at no cost to the built-in ones."""
        super().__init_subclass__(**kwargs)
        if not cls.__module__.startswith("lucenepy."):
            cls._selects_top_docs |= cls.rewrite is not Query.rewrite
            cls.rewrite = _wrap_rewrite(cls.rewrite)  # type: ignore[method-assign, assignment]
            cls.create_weight = _wrap_create_weight(cls.create_weight)  # type: ignore[method-assign, assignment]

    def rewrite(self, context: SearchContext) -> Query:
        """Return an equivalent, more primitive query, or `self` if there is none.

        It is called repeatedly until it returns `self`. A query that contains others rewrites them here.

        Args:
            context: The commit being searched.
        """
        return self

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        """Bind the fully rewritten query to a commit.

        Args:
            context: The commit being searched, with its statistics and similarity.
            boost: A factor for all scores.

        Returns:
            The weight, which is used for one search.

        Raises:
            PluginError: If the subclass does not define this method.
        """
        raise PluginError(f"{type(self).__name__} must define create_weight, or rewrite to another query")

    def to_string(self, default_field: str = "") -> str:
        """Return the query as Lucene prints it, omitting `default_field`. The default is `repr`."""
        return repr(self)

    def without_scores(self) -> Query:
        """Return a simpler query with the same matches, or `self` if there is none."""
        return self

    def without_search_filter(self) -> Query:
        """Return the query without the search's `filter` argument, whose terms are not highlighted."""
        return self

    def _get_field_term(self) -> tuple[str, str] | None:
        """Return the field and the term if this is a built-in query on one term that needs no rewriting."""
        return None

    def register_children(self, children: Sequence[Query]) -> None:
        """Validate the queries that this one contains, and count them toward the size limits.

        Raises:
            ArgumentError: If one of `children` is not a Query.
            LimitError: If the tree has more than 1,024 clauses or 80 levels.
        """
        clause_count = depth = 0
        for child in children:
            if not isinstance(child, Query):
                raise ArgumentError(
                    f"{type(self).__name__} clauses must be queries, got {type(child).__name__}"
                )
            clause_count += child._clause_count
            if child._depth > depth:
                depth = child._depth
            if child._selects_top_docs:
                vars(self)["_selects_top_docs"] = True
        if clause_count > MAX_CLAUSES:
            raise LimitError(f"the query has {clause_count:,} clauses, and the limit is {MAX_CLAUSES:,}")
        if depth >= MAX_DEPTH:
            raise LimitError(f"the query is nested more than {MAX_DEPTH} deep, which is the limit")
        vars(self).update(_clause_count=clause_count if children else 1, _depth=depth + 1)

    def validate_attributes(self, **validators: Callable[[str, Any], object]) -> None:
        """Replace each attribute named in `validators` with the result of `validator(name, value)`."""
        attributes = vars(self)
        for name, validate in validators.items():
            attributes[name] = validate(name, attributes[name])

    def __str__(self) -> str:
        return self.to_string()

    def __and__(self, other: Query) -> Query:
        return self._combine("must", self, other)

    def __or__(self, other: Query) -> Query:
        return self._combine("should", self, other)


def format_field_prefix(field: str, default_field: str) -> str:
    return "" if field == default_field else f"{field}:"


def _wrap_rewrite(rewrite: Callable[[Any, SearchContext], object]) -> Callable[[Query, SearchContext], Query]:
    @wraps(rewrite)
    def rewrite_checked(self: Query, context: SearchContext) -> Query:
        class_name = type(self).__name__
        try:
            hash(self)
        except TypeError as error:
            raise PluginError(f"{class_name} must be hashable, as a frozen dataclass is: {error}") from None
        with wrap_query_errors(f"{class_name}.rewrite"):
            result = rewrite(self, context)
        if not isinstance(result, Query):
            raise make_result_error(f"{class_name}.rewrite", "a Query", result)
        # Rewriting repeats until the same object is returned, so an equal copy would loop forever.
        return self if type(result) is type(self) and result == self else result

    return rewrite_checked


def _wrap_create_weight(
    create_weight: Callable[[Any, SearchContext, float], object],
) -> Callable[[Query, SearchContext, float], Weight]:
    @wraps(create_weight)
    def create_checked_weight(self: Query, context: SearchContext, boost: float) -> Weight:
        name = f"{type(self).__name__}.create_weight"
        with wrap_query_errors(name):
            weight = create_weight(self, context, boost)
        if not isinstance(weight, Weight):
            raise make_result_error(name, "a Weight", weight)
        return weight if type(weight).__module__.startswith("lucenepy.") else CheckedWeight(weight, context)

    return create_checked_weight
