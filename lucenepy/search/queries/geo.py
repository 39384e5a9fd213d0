"""The queries for points within a distance or a box."""

from dataclasses import dataclass
from functools import partial
from numbers import Real
from sys import float_info

from lucenepy.document.geo import GeoPoint
from lucenepy.reader.doc_id_sets import NO_DOCS, intersect_doc_ids
from lucenepy.reader.geo_points import create_box, create_circle, get_geo_points
from lucenepy.reader.point_kernels import Region
from lucenepy.search.constant_score_weight import ConstantScoreWeight
from lucenepy.search.context import SearchContext
from lucenepy.search.query import Query, format_field_prefix
from lucenepy.search.weight import Weight
from lucenepy.similarity.explanation import format_java_double
from lucenepy.util.arrays import DocIds
from lucenepy.util.validation import make_argument_error, validate_string


def _validate_number(name: str, value: object, low: float, high: float, expected: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high:  # type: ignore[operator]
        raise make_argument_error(name, expected, value)
    return float(value)


_validate_latitude = partial(_validate_number, low=-90, high=90, expected="a number from -90 to 90")
_validate_longitude = partial(_validate_number, low=-180, high=180, expected="a number from -180 to 180")
_validate_radius = partial(_validate_number, low=0, high=float_info.max, expected="a finite number >= 0")


@dataclass(frozen=True)
class LatLonPointDistanceQuery(Query):
    """Matches documents that have a point within a haversine distance of a center, with a score of 1.

    Args:
        field: The name of a `geo_point` field.
        latitude: The latitude of the center, from -90 to 90.
        longitude: The longitude of the center, from -180 to 180.
        radius_meters: The greatest distance that matches.
    """

    field: str
    latitude: float
    longitude: float
    radius_meters: float

    def __post_init__(self) -> None:
        self.validate_attributes(
            field=validate_string,
            latitude=_validate_latitude,
            longitude=_validate_longitude,
            radius_meters=_validate_radius,
        )

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        region = create_circle(GeoPoint(self.latitude, self.longitude), self.radius_meters)
        return _RegionWeight(self, context, boost, region)

    def to_string(self, default_field: str = "") -> str:
        prefix = format_field_prefix(self.field, default_field)
        numbers = map(format_java_double, (self.latitude, self.longitude, self.radius_meters))
        return prefix + "{},{} +/- {} meters".format(*numbers)


@dataclass(frozen=True)
class LatLonPointBoxQuery(Query):
    """Matches documents that have a point in a box, with a score of 1, as Lucene's `newBoxQuery` does.

    Points are rounded down by up to 1 cm, so one exactly on the southern or western edge may not match.

    Args:
        field: The name of a `geo_point` field.
        min_latitude: The southern edge.
        max_latitude: The northern edge.
        min_longitude: The western edge. If it exceeds `max_longitude`, the box crosses the date line.
        max_longitude: The eastern edge.
    """

    field: str
    min_latitude: float
    max_latitude: float
    min_longitude: float
    max_longitude: float

    def __post_init__(self) -> None:
        self.validate_attributes(
            field=validate_string,
            min_latitude=_validate_latitude,
            max_latitude=_validate_latitude,
            min_longitude=_validate_longitude,
            max_longitude=_validate_longitude,
        )
        if self.min_latitude > self.max_latitude:
            expected = f"at most max_latitude, which is {self.max_latitude}"
            raise make_argument_error("min_latitude", expected, self.min_latitude)

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        south_west = GeoPoint(self.min_latitude, self.min_longitude)
        region = create_box(south_west, GeoPoint(self.max_latitude, self.max_longitude))
        return _RegionWeight(self, context, boost, region)

    def to_string(self, default_field: str = "") -> str:
        return (
            f"{format_field_prefix(self.field, default_field)}"
            f"[{self.min_latitude} TO {self.max_latitude}],[{self.min_longitude} TO {self.max_longitude}]"
        )


class _RegionWeight(ConstantScoreWeight):
    def __init__(
        self,
        query: LatLonPointDistanceQuery | LatLonPointBoxQuery,
        context: SearchContext,
        boost: float,
        region: Region | None,
    ) -> None:
        super().__init__(query, context, boost)
        self._points, self._region = get_geo_points(context.get_field_reader(query.field)), region
        self._point_count = self._points.estimate_count(region) if region else 0
        self.cost = min(self._point_count, context.snapshot.live_count)

    def matches(self, within: DocIds | None = None) -> DocIds:
        if not (self._region and self.cost):
            return NO_DOCS
        if within is not None and len(within) < self._point_count:
            return self._points.filter_doc_ids(self._region, within)
        return intersect_doc_ids(self._points.find_doc_ids(self._region, self._point_count), within)
