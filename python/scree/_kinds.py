"""The kinds of value that cross to C++: what each accepts from a user, and how it lies in memory."""

from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._errors import Error

Array = NDArray[Any]
Handles = NDArray[np.int64]
Floats = NDArray[np.float32]
Points = NDArray[np.float64]
Flags = NDArray[np.bool_]
Words = NDArray[np.uint32]


def place(name: str, index: Iterable[object]) -> str:
    """Spells "position[2, 5]", or only the name if there is no index."""
    inside = ", ".join(str(i) for i in index)
    return f"{name}[{inside}]" if inside else name


def refuse(name: str, values: Array, good: Array, cause: str) -> NoReturn:
    """Names the first element that is not good."""
    index = np.unravel_index(np.argmin(good), good.shape)
    raise Error(f"{place(name, index)}: {cause}, got {values[index].tolist()!r}")


class Kind:
    """Real numbers, each element having the given shape."""

    accepted = "biuf"  # NumPy's letters for kinds of dtype
    described = "numbers"

    def __init__(self, dtype: DTypeLike, *element: int) -> None:
        self.dtype = np.dtype(dtype)
        self.element = element

    def encode(self, name: str, value: object) -> tuple[tuple[int, ...], Array]:
        """Gives the shape of the batch, and its elements as C++ reads them, one to a row."""
        array = self._as_array(name, value)
        batch = array.shape[:array.ndim - len(self.element)]
        if array.shape != batch + self.element:
            wanted = ", ".join(str(size) for size in self.element)
            raise Error(f"{name}: must have shape (..., {wanted}), got {array.shape}")
        converted = self._convert(name, array)
        return batch, converted.reshape((-1, *converted.shape[len(batch):]))

    def decode(self, data: bytearray) -> Array:
        """The array is the only owner of the bytes."""
        return np.frombuffer(data, self.dtype).reshape((-1, *self.element))

    def _as_array(self, name: str, value: object) -> Array:
        try:
            array = self._stack(value)
            if array.dtype.kind in "OT":  # such as a set, a generator, a column of a mixed table or NumPy 2's strings
                items = array.tolist()
                is_collection = isinstance(items, Iterable) and not isinstance(items, str)
                array = self._stack(list(items) if is_collection else items)
        except ValueError:
            raise Error(f"{name}: its rows differ in length") from None
        if array.shape == (0,):
            return np.empty((0, *self.element), self.dtype)
        if array.dtype.kind not in self.accepted:
            found = type(value).__name__ if array.ndim == 0 else f"an array of {array.dtype}"
            raise TypeError(f"{name}: must be {self.described}, got {found}")
        return array

    def _stack(self, value: object) -> Array:
        array = np.asarray(value)
        # NumPy makes floats of a list that mixes signed and unsigned integers, and so loses their low bits.
        if self.dtype.kind in "iu" and array.dtype.kind == "f" and not isinstance(value, np.ndarray):
            exact = np.asarray(value, dtype=object)
            if all(isinstance(item, (int, np.integer)) and item >= 0 for item in exact.flat):
                return exact.astype(np.uint64)
        return array

    def _convert(self, name: str, array: Array) -> Array:
        with np.errstate(over="ignore"):  # The engine refuses an infinity where it matters.
            return array.astype(self.dtype, copy=False)


class Vectors(Kind):
    """Checked here, so that a call which C++ makes body by body does not stop halfway."""

    def _convert(self, name: str, array: Array) -> Array:
        converted = super()._convert(name, array)
        if converted.size and not -1e18 <= converted.min() <= converted.max() <= 1e18:
            refuse(name, array, (np.abs(converted) <= 1e18).all(axis=-1), "must be finite and within ±1e18")
        return converted


class Integers(Kind):
    """Whole numbers that fit the dtype. NumPy by itself would wrap or truncate the others."""

    described = "whole numbers of at most 64 bits"

    def _convert(self, name: str, array: Array) -> Array:
        with np.errstate(invalid="ignore"):
            converted = array.astype(self.dtype, copy=False)
        if converted is not array:
            good = (converted == array) & ((converted < 0) == (array < 0))
            if array.dtype.kind == "f":
                good &= np.abs(array) <= np.float64(2**53)
            if not good.all():
                limits = np.iinfo(self.dtype) if self.dtype != bool else None
                wanted = f"a whole number from {limits.min} to {limits.max}" if limits else "True or False"
                refuse(name, array, good, f"must be {wanted}")
        return converted


class Switches(Integers):
    """True or False."""

    described = "True or False"


class HandlesOf(Kind):
    """The index is in the low half and the generation in the high half. Zero names nothing.

    Two spare bits of the index say what is named, so a shape cannot be taken for the body with the same number.
    """

    accepted = "iu"
    _SPARE_BITS = 3 << 30

    def __init__(self, thing: str, tag: int) -> None:
        super().__init__(np.int64)
        self.described = f"a handle from add_{thing}"
        self._tag = tag << 30

    def decode(self, data: bytearray) -> Array:
        handles = super().decode(data)
        if self._tag:
            handles[handles != 0] |= self._tag
        return handles

    def _convert(self, name: str, array: Array) -> Array:
        handles = array.astype(np.int64, copy=False)
        if not self._tag and handles.size and handles.min() >> 32 > 0:
            if not np.bitwise_or.reduce(handles, axis=None) & self._SPARE_BITS:
                return handles  # The usual case, bodies, needs no temporary array.
        bare = np.asarray(handles & ~self._SPARE_BITS)
        good = ((bare | self._tag) == handles) & (handles >> 32 != 0) | (handles == 0)
        if not good.all():
            refuse(name, array, good, f"must be {self.described}")
        return bare


class Choice(Kind):
    """A C++ enumeration, by the names of its values in order."""

    accepted = "U"

    def __init__(self, *names: str) -> None:
        super().__init__(np.uint8)
        self._names = np.array(names)
        self.described = "one of " + ", ".join(repr(name) for name in names)

    def decode(self, data: bytearray) -> Array:
        return self._names.take(super().decode(data))

    def _convert(self, name: str, array: Array) -> Array:
        matches = array.astype(str)[..., np.newaxis] == self._names
        if not (good := matches.any(axis=-1)).all():
            refuse(name, array, good, f"must be {self.described}")
        return np.asarray(matches.argmax(axis=-1), np.uint8)


class Inertias(Kind):
    """Symmetric matrices, which C++ keeps as xx, yy, zz, xy, xz and yz."""

    def __init__(self) -> None:
        super().__init__(np.float32, 3, 3)

    def decode(self, data: bytearray) -> Array:
        return np.frombuffer(data, self.dtype).reshape(-1, 6).take([[0, 3, 4], [3, 1, 5], [4, 5, 2]], axis=1)

    def _convert(self, name: str, array: Array) -> Array:
        tensors = super()._convert(name, array)
        with np.errstate(invalid="ignore", over="ignore"):
            skew = np.abs(tensors - tensors.swapaxes(-1, -2)).max(axis=(-1, -2))
        if not (good := skew <= 1e-4 * np.abs(tensors).max(axis=(-1, -2))).all():
            refuse(name, array, good, "must be finite and symmetric")
        return tensors[..., [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]


class Texts(Kind):
    """Only ever a result."""

    def decode(self, data: bytearray) -> Array:
        return np.array([text.decode(errors="replace") for text in data.split(b"\xff")[:-1]], dtype=object)


# The names are those of kind_of in native/columns.hpp, and then some that are only ever arguments.
KINDS = {
    "flag": Switches(np.bool_),
    "float": Kind(np.float32),
    "double": Kind(np.float64),
    "int32": Integers(np.int32),
    "uint32": Integers(np.uint32),
    "int64": Integers(np.int64),
    "uint64": Integers(np.uint64),
    "axes": Switches(np.bool_, 3),
    "vector": Vectors(np.float32, 3),
    "point": Vectors(np.float64, 3),
    "rotation": Kind(np.float32, 4),
    "inertia": Inertias(),
    "body": HandlesOf("body", 0),
    "shape": HandlesOf("shape", 1),
    "joint": HandlesOf("joint", 2),
    "motion": Choice("dynamic", "kinematic", "static"),
    "isa": Choice("auto", "baseline", "avx2"),
    "integrator": Choice("semi_implicit_euler", "explicit_euler", "verlet"),
    "text": Texts(np.uint8),
    "uint8": Integers(np.uint8),
    "triangle": Integers(np.uint32, 3),
    "range": Kind(np.float32, 2),
    "joint_axis": Choice("main", "along_x", "along_y", "along_z", "about_x", "about_y", "about_z"),
}

# What an argument's name says of it, unless the call says otherwise. The engine declares the fields of bodies,
# materials, joints and worlds, and these are the rest.
KIND_OF_ARGUMENT = {argument: KINDS[kind] for kind, arguments in {
    "flag": "tangential enabled contacts bodies statics movers sensors",
    "float": "radius half_height offset heights spacing_x spacing_z cone max_distance hit_speed",
    "int32": "threads",
    "uint32": "columns rows first_column first_row",
    "vector": "half_extents radii normal points vertices force torque impulse axis y_axis direction",
    "point": "point anchor second_anchor origin low high",
    "body": "body a b first second ignore",
    "joint": "joint",
    "isa": "isa",
    "uint8": "triangle_materials",
    "triangle": "triangles",
    "range": "limits twist",
}.items() for argument in arguments.split()} | {name: KINDS[kind] for name, kind in _native.declared_kinds().items()}
