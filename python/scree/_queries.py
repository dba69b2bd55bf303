"""Asking a world what is where. A query sees every edit made so far, and a batch runs on the world's threads."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._columns import Batch, Calls, Table, fields_of, single_columns
from ._kinds import Flags, Floats, Handles, Points, Words


@dataclass(frozen=True, eq=False, kw_only=True)
class QueryFilter:
    """Which bodies a query sees. A body's category must share a bit with `mask`; `ignore` is one body."""

    mask: int = 0xFFFFFFFF
    statics: bool = True
    movers: bool = True
    sensors: bool = False
    ignore: ArrayLike | None = None


@dataclass(frozen=True, eq=False)
class Hits(Table):
    """Where queries met bodies. After a miss the body is 0, the distance infinite, and the point and normal NaN.

    The normal points out of the body. `part` is the triangle of a mesh or the convex part of a compound, and
    `child` is the index among the compound's own children.
    """

    body: Handles
    distance: Floats
    point: Points
    normal: Floats
    part: Words
    material: Words
    child: Words

    def __bool__(self) -> bool:
        """Whether anything was hit."""
        return bool(np.any(self.body))


@dataclass(frozen=True, eq=False)
class AllHits(Hits):
    """Any number of hits for each ray. `query` is the ray's index in the flattened batch."""

    query: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Overlaps(Table):
    """Any number of bodies for each query. `query` is its index in the flattened batch."""

    query: NDArray[np.int64]
    body: Handles


def _queries(filter: QueryFilter | None, **arguments: object) -> Batch:
    return Batch(arguments).beside(single_columns(fields_of("filter", filter, QueryFilter)))


class QueryCalls(Calls):
    def cast_ray(
        self, origin: ArrayLike, direction: ArrayLike, *, max_distance: ArrayLike = math.inf,
        filter: QueryFilter | None = None,
    ) -> Hits:
        """The closest hit of each ray. A direction has any length but zero. A ray from inside a solid hits it at 0."""
        rays = _queries(filter, origin=origin, direction=direction, max_distance=max_distance)
        return Hits(**rays.map(self._engine, "cast_ray"))

    def cast_ray_any(
        self, origin: ArrayLike, direction: ArrayLike, *, max_distance: ArrayLike = math.inf,
        filter: QueryFilter | None = None,
    ) -> Flags:
        """Whether each ray hits anything, which is quicker to find."""
        rays = _queries(filter, origin=origin, direction=direction, max_distance=max_distance)
        blocked: Flags = rays.map(self._engine, "cast_ray_any")["value"]
        return blocked

    def cast_ray_all(
        self, origin: ArrayLike, direction: ArrayLike, *, max_distance: ArrayLike = math.inf,
        filter: QueryFilter | None = None,
    ) -> AllHits:
        """For each ray, the closest hit on each body, nearest first."""
        rays = _queries(filter, origin=origin, direction=direction, max_distance=max_distance)
        return AllHits(**rays.run(self._engine, "cast_ray_all"))

    def cast_shape(
        self, shape: ArrayLike, position: ArrayLike, direction: ArrayLike, *, orientation: ArrayLike = (0, 0, 0, 1),
        max_distance: ArrayLike = math.inf, filter: QueryFilter | None = None,
    ) -> Hits:
        """The first hit of a convex shape or compound, given by its handle, that moves without turning."""
        casts = _queries(filter, shape=shape, position=position, direction=direction, orientation=orientation,
                         max_distance=max_distance)
        return Hits(**casts.map(self._engine, "cast_shape"))

    def closest_point(
        self, point: ArrayLike, *, max_distance: ArrayLike = math.inf, filter: QueryFilter | None = None,
    ) -> Hits:
        """The nearest point of any body."""
        return Hits(**_queries(filter, point=point, max_distance=max_distance).map(self._engine, "closest_point"))

    def overlap_box(self, low: ArrayLike, high: ArrayLike, *, filter: QueryFilter | None = None) -> Overlaps:
        """The bodies whose true shapes touch a box along the world's axes."""
        return Overlaps(**_queries(filter, low=low, high=high).run(self._engine, "overlap_box"))

    def overlap_shape(
        self, shape: ArrayLike, position: ArrayLike, *, orientation: ArrayLike = (0, 0, 0, 1),
        filter: QueryFilter | None = None,
    ) -> Overlaps:
        """The bodies that touch a convex shape or compound, given by its handle."""
        placed = _queries(filter, shape=shape, position=position, orientation=orientation)
        return Overlaps(**placed.run(self._engine, "overlap_shape"))
