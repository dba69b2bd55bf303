"""Periodic boundaries, and a box that shears, strains or holds a pressure."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._columns import As, Calls
from ._errors import Error
from ._kinds import Floats

Axis = Literal["x", "y", "z"]
AXES: tuple[Axis, ...] = ("x", "y", "z")


@dataclass(frozen=True, eq=False)
class PeriodicBox:
    """Space repeats this box along its periodic axes.

    Attributes:
        min: In m. Along an axis that is not periodic, this and `max` give only the volume for the stress.
        axes: The periodic ones, such as "xz".
        shear_rate: In 1/s. The next copy of the box along the gradient axis slides along the flow axis.
        shear_offset: In m. How far that copy has slid, less whole lengths of the box.
        strain_rate: In 1/s, for each side. Along an axis that holds a pressure, each step sets it.
        pressure: In Pa. The normal stress to hold along each axis, or 0 to hold none. One number is for every
            periodic axis that has no strain rate.
        isotropic: Whether the axes that hold a pressure share one strain rate, and hold only their mean.
        max_strain_rate: In 1/s. The fastest that holding a pressure may strain the box. By default it follows the
            pressure and the bodies.
    """

    min: ArrayLike
    max: ArrayLike
    axes: str = "xyz"
    shear_rate: float = 0
    flow_axis: Axis = "x"
    gradient_axis: Axis = "y"
    shear_offset: float = 0
    strain_rate: ArrayLike = (0, 0, 0)
    pressure: ArrayLike = (0, 0, 0)
    isotropic: bool = False
    max_strain_rate: float | None = None

    @property
    def size(self) -> Floats:
        """The three sides, in m."""
        sides: Floats = np.asarray(self.max, dtype=np.float64) - np.asarray(self.min, dtype=np.float64)
        return sides


class PeriodicStress(NamedTuple):
    """The mean stress in the box, as 3 x 3 arrays in Pa. Compression is positive."""

    total: Floats
    contact: Floats
    kinetic: Floats


def _axis_number(name: str, axis: Axis) -> As:
    if axis not in AXES:
        raise Error(f'{name}: must be "x", "y" or "z", got {axis!r}')
    return As("int32", AXES.index(axis))


def _box_columns(box: PeriodicBox) -> dict[str, object]:
    if not isinstance(box, PeriodicBox):
        raise TypeError(f"box: must be a scree.PeriodicBox or None, got {type(box).__name__}")
    if not isinstance(box.axes, str) or not set(box.axes) <= set(AXES):
        raise Error(f'axes: must be some of the letters x, y and z, such as "xz", got {box.axes!r}')
    periodic = [axis in box.axes for axis in AXES]
    pressure = box.pressure
    if np.ndim(pressure) == 0 and np.shape(box.strain_rate) == (3,):
        pressure = np.where(np.logical_and(periodic, np.asarray(box.strain_rate) == 0), pressure, 0)
    return dict(
        min=As("point", box.min), max=As("point", box.max), axes=As("axes", periodic),
        shear_rate=As("float", box.shear_rate), flow_axis=_axis_number("flow_axis", box.flow_axis),
        gradient_axis=_axis_number("gradient_axis", box.gradient_axis), shear_offset=As("double", box.shear_offset),
        strain_rate=As("vector", box.strain_rate), pressure=As("vector", pressure), isotropic=As("flag", box.isotropic),
        max_strain_rate=None if box.max_strain_rate is None else As("float", box.max_strain_rate))


class PeriodicCalls(Calls):
    """The part of `World` that makes space periodic."""

    def set_periodic_box(self, box: PeriodicBox | None) -> None:
        """Makes space periodic, changes its box, or with None ends that.

        It wakes every body and wraps it into the box. Each dynamic body keeps its velocity relative to the box's flow.
        """
        self._set("set_periodic_box", **({} if box is None else _box_columns(box)))

    @property
    def periodic_box(self) -> PeriodicBox | None:
        """The box as it is now."""
        found = {name: rows[0] for name, rows in self._run("periodic_box").items()}
        if not found:
            return None
        most = float(found["max_strain_rate"])
        return PeriodicBox(
            found["min"], found["max"], "".join(axis for axis, is_on in zip(AXES, found["axes"]) if is_on),
            float(found["shear_rate"]), AXES[found["flow_axis"]], AXES[found["gradient_axis"]],
            float(found["shear_offset"]), found["strain_rate"], found["pressure"], bool(found["isotropic"]),
            None if math.isnan(most) else most)

    def periodic_stress(self) -> PeriodicStress | None:
        """That of the last step, if the box shears, strains or holds a pressure, or contacts are reported."""
        found = self._run("periodic_stress")
        return PeriodicStress(**found) if found else None

    def periodic_offset(self, origin: ArrayLike, point: ArrayLike) -> Floats:
        """From `origin` to the nearest image of `point`, in m."""
        return self._value("periodic_offset", origin=origin, point=point)

    def periodic_flow(self, point: ArrayLike) -> Floats:
        """The velocity of a uniform flow that shears and strains with the box, in m/s. It is zero at the centre."""
        return self._value("periodic_flow", point=point)
