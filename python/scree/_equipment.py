"""Trajectories, walls that hold a force, and the measures of regions."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._columns import As, Batch, Calls, single_columns
from ._errors import Error
from ._kinds import Array, Flags, Points

Axis = Literal["x", "y", "z"]


@dataclass(frozen=True, eq=False)
class RegionMeasures:
    """Each grain counts by the share of its volume that is in the region.

    `coordination` is the mean number of bodies that press on a grain. `stress` is a 3 × 3 matrix in Pa, positive in
    compression, and is NaN unless contacts are reported.
    """

    grains: NDArray[np.float64]
    mass: NDArray[np.float64]
    solid_fraction: NDArray[np.float64]
    coordination: NDArray[np.float64]
    stress: NDArray[np.float64]


def measures_from(columns: dict[str, Any]) -> RegionMeasures:
    rows = [columns.pop(f"stress_{axis}") for axis in "xyz"]
    return RegionMeasures(stress=np.stack(rows, axis=-2), **columns)


def _given(**arguments: tuple[str, object]) -> dict[str, As]:
    return {name: As(kind, value) for name, (kind, value) in arguments.items() if value is not None}


def _regions(low: ArrayLike, high: ArrayLike, cylinder: Axis | None, mask: ArrayLike | None) -> Batch:
    if cylinder not in (None, "x", "y", "z"):
        raise Error(f'cylinder: must be "x", "y", "z" or None, got {cylinder!r}')
    axis = None if cylinder is None else "xyz".index(cylinder)
    return Batch({"low": low, "high": high}, {"mask": mask, **_given(cylinder=("uint8", axis))})


class EquipmentCalls(Calls):
    def set_trajectory(
        self, body: ArrayLike, *, velocity: ArrayLike | None = None, axis: ArrayLike | None = None,
        point: ArrayLike | None = None, angular_speed: float = 0, frequency: float = 0,
        amplitude: ArrayLike | None = None, phase: ArrayLike | None = None, angular_amplitude: float = 0,
        times: ArrayLike | None = None, positions: ArrayLike | None = None, orientations: ArrayLike | None = None,
        repeat: bool = False,
    ) -> None:
        """Makes one kinematic body turn about an axis through a point, oscillate, or follow keyframes.

        The keyframes are `times` in s from now, with `positions`, `orientations` or both. Setting the body's state,
        target pose or motion ends the trajectory.
        """
        law = single_columns({"body": body, "velocity": velocity, "axis": axis, "point": point, **_given(
            angular_speed=("float", angular_speed), frequency=("float", frequency), amplitude=("vector", amplitude),
            phase=("vector", phase), angular_amplitude=("float", angular_amplitude), repeat=("flag", repeat))})
        keyframes = single_columns(_given(times=("double", times), positions=("point", positions),
                                          orientations=("rotation", orientations)), lists=True)
        Batch({}).beside(law).beside(keyframes).run(self._engine, "set_trajectory")

    def end_trajectory(self, body: ArrayLike) -> None:
        """Stops one body where it is, if it has a trajectory."""
        self._set("end_trajectory", body=body)

    def has_trajectory(self, body: ArrayLike) -> Flags:
        """Whether it follows one."""
        return self._value("has_trajectory", body=body)

    def hold_force(self, body: ArrayLike, force: ArrayLike, max_speed: float) -> None:
        """Makes one dynamic body a wall that slides along a force, at up to `max_speed`, and presses with it."""
        self._set("hold_force", body=body, force=force, max_speed=max_speed)

    def holds_force(self, body: ArrayLike) -> Flags:
        """Whether it is such a wall."""
        return self._value("holds_force", body=body)

    def measure_regions(
        self, low: ArrayLike, high: ArrayLike, *, cylinder: Axis | None = None, mask: ArrayLike | None = None,
    ) -> RegionMeasures:
        """Measures the grains in boxes. A grain's category must share a bit with `mask`.

        If `cylinder` is "x", "y" or "z", each region is the cylinder along that axis that fits inside the box.
        """
        return measures_from(_regions(low, high, cylinder, mask).map(self._engine, "measure_regions"))

    def mass_passed(
        self, low: ArrayLike, high: ArrayLike, body: ArrayLike, earlier: ArrayLike, *, cylinder: Axis | None = None,
        mask: ArrayLike | None = None,
    ) -> Points:
        """The kg that have passed through each region along x, y and z, since bodies had their `earlier` positions."""
        paths = single_columns({"body": body, "earlier": As("point", earlier)}, lists=True)
        passed: Array = _regions(low, high, cylinder, mask).beside(paths).map(self._engine, "mass_passed")["value"]
        return passed
