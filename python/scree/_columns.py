"""Turns a call's arguments into columns for C++, and its results into arrays. native/columns.hpp is the other side."""

import dataclasses
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _native
from ._errors import Error
from ._kinds import KIND_OF_ARGUMENT, KINDS, Array, place

TableType = TypeVar("TableType", bound="Table")


class As(NamedTuple):
    """An argument whose name does not tell its kind."""

    kind: str
    value: object


def fields_of(name: str, record: object, expected: type) -> dict[str, object]:
    """A record's fields as the arguments "name.field", or nothing for None."""
    if record is None:
        return {}
    if not isinstance(record, expected):
        raise TypeError(f"{name}: must be a scree.{expected.__name__}, got {type(record).__name__}")
    return {f"{name}.{field}": value for field, value in vars(record).items()}


def encode(name: str, value: object) -> tuple[tuple[int, ...], Array]:
    """Gives the shape of the batch, and a row for each element."""
    if isinstance(value, As):
        return KINDS[value.kind].encode(name, value.value)
    return KIND_OF_ARGUMENT[name.rpartition(".")[2]].encode(name, value)


def single_columns(arguments: Mapping[str, object], *, lists: bool = False) -> dict[str, Array]:
    """For arguments that are no part of a batch: each is one value, or a list of any length."""
    columns = {}
    for name, value in arguments.items():
        if value is not None:
            shape, rows = encode(name, value)
            if len(shape) != int(lists):
                wanted = "a list of values" if lists else "one value"
                raise Error(f"{name}: must be {wanted}, got shape {shape + rows.shape[1:]}")
            columns[name] = np.ascontiguousarray(rows)
    return columns


class Batch:
    """Arguments broadcast to the shape of the largest. An optional one that is None is left out.

    Two arguments never stretch each other: masses of shape (n, 1) beside n positions are a slip, and not n² bodies.
    """

    def __init__(self, required: Mapping[str, object], optional: Mapping[str, object] = {}, *, lead: str = "") -> None:
        """`lead` names an argument that sets the shape, however large the others are."""
        encoded = {name: encode(name, value) for name, value in required.items()}
        encoded.update((name, encode(name, value)) for name, value in optional.items() if value is not None)
        lead = lead or max(encoded, key=lambda name: self._rank(encoded[name][0]), default="")
        self.shape = encoded[lead][0] if lead else ()
        self.columns: dict[str, Array] = {}
        for name, (shape, rows) in encoded.items():
            if shape not in ((), self.shape):
                element = rows.shape[1:]
                try:
                    rows = np.broadcast_to(rows.reshape(shape + element), self.shape + element)
                except ValueError:
                    raise Error(f"{name}: is a batch of shape {shape}, but {lead} is one of {self.shape}") from None
            self.columns[name] = np.ascontiguousarray(rows)

    @staticmethod
    def _rank(shape: tuple[int, ...]) -> tuple[float, int]:
        return math.prod(shape) or math.inf, len(shape)

    def beside(self, columns: Mapping[str, Array]) -> "Batch":
        """Adds columns that are no part of the batch."""
        self.columns.update(columns)
        return self

    def run(self, engine: _native.Engine, call: str) -> dict[str, Array]:
        """Each result as it comes, with any number of rows."""
        try:
            results = engine.call(call, math.prod(self.shape), self.columns)
        except Error as error:
            message = re.sub(r"^(?!materials)\w+\[(\d+)\]\.([^:]+)", self._respell, str(error))
            raise Error(message.replace("bodies[", "body["), code=error.code) from None
        return {name: KINDS[kind].decode(data) for name, kind, data in results}

    def map(self, engine: _native.Engine, call: str) -> dict[str, Any]:
        """For results with a row for each element: each in the shape of the batch, and so a scalar for a single one."""
        return {name: rows.reshape(self.shape + rows.shape[1:])[()] for name, rows in self.run(engine, call).items()}

    def _respell(self, match: re.Match[str]) -> str:
        """C++ says "definitions[7].mass", where a user wrote `mass` and sees a batch of some shape."""
        return place(match[2], np.unravel_index(int(match[1]), self.shape))


class Calls:
    """The base of the parts of `World`."""

    _engine: _native.Engine

    def _run(self, call: str, **arguments: object) -> dict[str, Array]:
        return Batch(arguments).run(self._engine, call)

    def _map(self, call: str, **arguments: object) -> dict[str, Any]:
        return Batch(arguments).map(self._engine, call)

    def _value(self, call: str, **arguments: object) -> Array:
        value: Array = self._map(call, **arguments)["value"]
        return value

    def _set(self, call: str, **arguments: object) -> None:
        """For a call that takes one value of each argument."""
        Batch({}).beside(single_columns(arguments)).run(self._engine, call)


@dataclasses.dataclass(frozen=True, eq=False)
class Table:
    """Arrays with a row for each thing. `len` counts the rows, and indexing picks the same rows of every array."""

    def __len__(self) -> int:
        return min(len(column) for column in vars(self).values())

    def __getitem__(self: TableType, rows: Any) -> TableType:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})
