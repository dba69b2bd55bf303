"""Shapes. Lengths are in metres."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ._columns import As, Batch, Calls, encode, fields_of, single_columns
from ._errors import Error
from ._kinds import Array, Flags, Floats, Handles


@dataclass(frozen=True)
class Material:
    """The coefficients of a part of a mesh, a pair of materials or a table's entry. `id` is a body's `material`."""

    friction: float = 0.6
    restitution: float = 0
    rolling_friction: float = 0
    id: int = 0
    youngs_modulus: float = 0
    poisson_ratio: float = 0.3
    surface_energy: float = 0


def material_arguments(materials: Sequence[Material]) -> Mapping[str, Sequence[object]]:
    for index, material in enumerate(materials):
        if not fields_of(f"materials[{index}]", material, Material):
            raise TypeError(f"materials[{index}]: must be a scree.Material, got None")
    return {"material" if name == "id" else name: [getattr(each, name) for each in materials]
            for name in vars(Material())}


def materials_in(columns: dict[str, Array]) -> list[Material]:
    names = ["id" if name == "material" else name for name in columns]
    # Each number is the shortest that means the same to the engine, so that a material reads back as it was given.
    values = [(column.astype(str).astype(float) if column.dtype.kind == "f" else column).tolist()
              for column in columns.values()]
    return [Material(**dict(zip(names, row))) for row in zip(*values)]


@dataclass(frozen=True)
class CollisionFilter:
    """For a compound's child. The fields mean what they do in `World.add_body`, but group 0 keeps the body's."""

    category: int = 1
    mask: int = 0xFFFFFFFF
    group: int = 0


class Shape:
    """The base of what `World.add_shape` takes. Arrays in a sphere, a box or the like make a batch of shapes."""

    _call: ClassVar[str]

    def _batch(self) -> Batch:
        return Batch(vars(self))


@dataclass(frozen=True, eq=False)
class Sphere(Shape):
    """A solid ball."""

    radius: ArrayLike = 0.5
    _call = "add_sphere"


@dataclass(frozen=True, eq=False)
class Box(Shape):
    """Reaches `half_extents` each way from its centre."""

    half_extents: ArrayLike = (0.5, 0.5, 0.5)
    _call = "add_box"


@dataclass(frozen=True, eq=False)
class _Upright(Shape):
    radius: ArrayLike = 0.5
    half_height: ArrayLike = 0.5


class Capsule(_Upright):
    """Lies along y. The half height excludes the caps."""

    _call = "add_capsule"


class Cylinder(_Upright):
    """Stands along y."""

    _call = "add_cylinder"


class Cone(_Upright):
    """Its base is at y = -half_height and its apex at +half_height."""

    _call = "add_cone"


@dataclass(frozen=True, eq=False)
class Ellipsoid(Shape):
    """Has these radii along x, y and z."""

    radii: ArrayLike = (0.5, 0.5, 0.5)
    _call = "add_ellipsoid"


@dataclass(frozen=True, eq=False)
class Plane(Shape):
    """Solid where normal · x < offset. Only for static and kinematic bodies."""

    normal: ArrayLike = (0, 1, 0)
    offset: ArrayLike = 0
    _call = "add_plane"


@dataclass(frozen=True, eq=False)
class Hull(Shape):
    """The convex hull of (n, 3) points, which must span a volume."""

    points: ArrayLike
    _call = "add_hull"

    def _batch(self) -> Batch:
        return Batch({}).beside(single_columns(vars(self), lists=True))


@dataclass(frozen=True, eq=False)
class ScaledHull(Shape):
    """A `Hull` of the same world, by its handle, scaled about its origin. Its faces need not be found again."""

    hull: ArrayLike
    scale: ArrayLike = 1
    _call = "add_scaled_hull"

    def _batch(self) -> Batch:
        return Batch({"hull": As("shape", self.hull), "scale": As("float", self.scale)})


def _surface(materials: Sequence[Material], triangle_materials: ArrayLike | None) -> Batch:
    indices = single_columns({"triangle_materials": triangle_materials}, lists=True)
    return Batch(material_arguments(materials)).beside(indices)


@dataclass(frozen=True, eq=False)
class Mesh(Shape):
    """A surface of (n, 3) vertices and (m, 3) indices. Both sides collide, on a dynamic body too.

    `materials` take the place of the body's, and `triangle_materials` gives each triangle's index among them.
    """

    vertices: ArrayLike
    triangles: ArrayLike
    _: KW_ONLY
    materials: Sequence[Material] = ()
    triangle_materials: ArrayLike | None = None
    _call = "add_mesh"

    def _batch(self) -> Batch:
        lists = single_columns({"vertices": self.vertices, "triangles": self.triangles}, lists=True)
        return _surface(self.materials, self.triangle_materials).beside(lists)


def _grid(heights: ArrayLike, **others: object) -> dict[str, Array]:
    shape, samples = encode("heights", heights)
    if len(shape) != 2:
        raise Error(f"heights: must have shape (rows, columns), got {shape}")
    return {**single_columns(dict(rows=shape[0], columns=shape[1], **others)), "heights": np.ascontiguousarray(samples)}


@dataclass(frozen=True, eq=False)
class HeightField(Shape):
    """A grid of heights along y, indexed [z, x] and centred on the origin. A NaN makes a hole.

    Materials are as in a mesh. Cells go row by row, each with the triangle at its low corner first.
    """

    heights: ArrayLike
    spacing_x: float = 1
    spacing_z: float = 1
    _: KW_ONLY
    materials: Sequence[Material] = ()
    triangle_materials: ArrayLike | None = None
    _call = "add_height_field"

    def _batch(self) -> Batch:
        grid = _grid(self.heights, spacing_x=self.spacing_x, spacing_z=self.spacing_z)
        return _surface(self.materials, self.triangle_materials).beside(grid)


@dataclass(frozen=True, eq=False)
class Compound(Shape):
    """Convex shapes, meshes or compounds, fixed together: their handles, and the pose of each. Overlaps weigh once."""

    shape: ArrayLike
    position: ArrayLike = (0, 0, 0)
    orientation: ArrayLike = (0, 0, 0, 1)
    _: KW_ONLY
    materials: Sequence[Material | None] = ()
    """One for each child, in place of the body's; or None, to keep that."""
    filters: Sequence[CollisionFilter | None] = ()
    """Likewise."""
    sensor: ArrayLike = False
    """Which children collide with nothing and report their visitors. They have no mass, unless all are sensors."""
    _call = "add_compound"

    def _batch(self) -> Batch:
        columns: dict[str, object] = dict(
            shape=self.shape, position=As("vector", self.position), orientation=self.orientation, sensor=self.sensor)
        children = math.prod(Batch(columns).shape)
        for name, records in ("materials", self.materials), ("filters", self.filters):
            if records and len(records) != children:
                raise Error(f"{name}: has {len(records)} elements for {children} children")
        if self.materials:
            columns |= material_arguments([each or Material() for each in self.materials])
            columns["has_material"] = As("flag", [each is not None for each in self.materials])
        if self.filters:
            filters = [each or CollisionFilter() for each in self.filters]
            for index, each in enumerate(filters):
                fields_of(f"filters[{index}]", each, CollisionFilter)
            columns |= {name: [getattr(each, name) for each in filters] for name in vars(CollisionFilter())}
            columns["has_filter"] = As("flag", [each is not None for each in self.filters])
        return Batch(columns)


@dataclass(frozen=True, eq=False)
class ShapeProperties:
    """What follows from a shape's geometry, in its own frame. `unit_inertia` is about the centroid, for 1 kg."""

    volume: Floats
    centroid: Floats
    unit_inertia: Floats
    bounding_radius: Floats


class ShapeCalls(Calls):
    def add_shape(self, shape: Shape) -> Handles:
        """Returns a handle that any number of bodies may share, or an array of them for `Sphere(radii)` or the like."""
        if not isinstance(shape, Shape):
            raise TypeError(f"shape: must be a shape such as scree.Sphere(0.5), got {type(shape).__name__}")
        batch = shape._batch()
        handles = batch.run(self._engine, shape._call)["shape"]
        is_one = isinstance(shape, (Mesh, HeightField, Compound))  # Their rows are materials or children.
        return handles.reshape(() if is_one else batch.shape)[()]

    def remove_shape(self, shape: ArrayLike) -> None:
        """Stops at the first shape that a body still uses. Compounds that were made from a shape keep working."""
        self._run("remove_shape", shape=shape)

    def heights(self, shape: ArrayLike, *, first_column: int = 0, first_row: int = 0, columns: int | None = None,
                rows: int | None = None) -> Floats:
        """As much of a rectangle as lies within a height field, indexed [z, x]; by default, the whole field."""
        where = dict(shape=shape, first_column=first_column, first_row=first_row, columns=columns, rows=rows)
        found = Batch({}).beside(single_columns(where)).run(self._engine, "heights")
        return found["heights"].reshape(found["rows"][0], found["columns"][0])

    def set_heights(self, shape: ArrayLike, heights: ArrayLike, *, first_column: int = 0, first_row: int = 0) -> None:
        """Changes a rectangle of a height field, indexed [z, x], and wakes what sleeps near it. A NaN makes a hole."""
        patch = _grid(heights, shape=shape, first_column=first_column, first_row=first_row)
        Batch({}).beside(patch).run(self._engine, "set_heights")

    def shapes(self) -> Handles:
        """Every shape, those that `add_body` added too."""
        return self._run("shapes")["shape"]

    def contains_shape(self, shape: ArrayLike) -> Flags:
        """Whether the handle is still good."""
        return self._value("contains_shape", shape=shape)

    def shape_properties(self, shape: ArrayLike) -> ShapeProperties:
        """Volume, centroid, inertia and size."""
        return ShapeProperties(**self._map("shape_properties", shape=shape))
