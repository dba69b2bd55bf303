"""Joints. Where an axis is angular, read rad for m and N·m for N."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._columns import As, Batch, Calls, Table, fields_of
from ._events import Load
from ._kinds import Flags, Floats, Handles, Points


@dataclass(frozen=True, eq=False)
class Motor:
    """Drives an axis at a speed in m/s, with at most so many N. With no speed it is dry friction."""

    velocity: ArrayLike
    max_force: ArrayLike


@dataclass(frozen=True, eq=False)
class Spring:
    """force = -stiffness × (position - target) - damping × speed. The default target is the starting position."""

    stiffness: ArrayLike
    damping: ArrayLike = 0
    target: ArrayLike | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class GenericAxis:
    """One axis of a generic joint. Unlike an axis that is left out, it is free unless it is given limits."""

    limits: ArrayLike = (-math.inf, math.inf)
    motor: Motor | None = None
    spring: Spring | None = None


_PARTS = {"motor": Motor, "spring": Spring, "along": GenericAxis, "about": GenericAxis}


def _flatten(fields: dict[str, object]) -> dict[str, object]:
    """Writes out the records among the fields, as in "about_x.motor.velocity"."""
    flat: dict[str, object] = {}
    for name, value in fields.items():
        if part := _PARTS.get(name.rpartition(".")[2].partition("_")[0]):
            flat.update(_flatten(fields_of(name, value, part)))
        else:
            flat[name] = As("float", value) if name.endswith("motor.velocity") else value
    return flat


class Joint:
    """The base of what `World.add_joint` takes. Limits are (low, high), and either may be infinite."""

    _call: ClassVar[str]


@dataclass(frozen=True, eq=False)
class BallJoint(Joint):
    """Holds the anchors together. The axis may swing by at most `cone`; the joint's position is the twist about it."""

    axis: ArrayLike = (1, 0, 0)
    _: KW_ONLY
    cone: ArrayLike | None = None
    twist: ArrayLike | None = None
    _call = "add_ball_joint"


@dataclass(frozen=True, eq=False)
class _OneAxis(Joint):
    axis: ArrayLike = (1, 0, 0)
    _: KW_ONLY
    limits: ArrayLike | None = None
    motor: Motor | None = None
    spring: Spring | None = None


class HingeJoint(_OneAxis):
    """Lets the second body turn about `axis` through the anchor. Its position is the angle."""

    _call = "add_hinge_joint"


class SliderJoint(_OneAxis):
    """Lets the second body slide along `axis`. Its position is the offset."""

    _call = "add_slider_joint"


@dataclass(frozen=True, eq=False)
class FixedJoint(Joint):
    """Lets nothing move."""

    _call = "add_fixed_joint"


@dataclass(frozen=True, eq=False, kw_only=True)
class DistanceJoint(Joint):
    """Acts between `anchor` and `second_anchor`. With nothing given it is a rod; limits of (0, length) make a rope."""

    limits: ArrayLike | None = None
    motor: Motor | None = None
    spring: Spring | None = None
    _call = "add_distance_joint"


@dataclass(frozen=True, eq=False)
class GenericJoint(Joint):
    """Three offsets and three angles in a frame whose x is `axis`. Each that is not given is locked."""

    axis: ArrayLike = (1, 0, 0)
    y_axis: ArrayLike | None = None
    _: KW_ONLY
    along_x: GenericAxis | None = None
    along_y: GenericAxis | None = None
    along_z: GenericAxis | None = None
    about_x: GenericAxis | None = None
    about_y: GenericAxis | None = None
    about_z: GenericAxis | None = None
    _call = "add_generic_joint"


@dataclass(frozen=True, eq=False)
class JointEvents(Table):
    """Joints that broke, or else went with a body. The force and torque are those of each one's last step."""

    joint: Handles
    first: Handles
    second: Handles
    broke: Flags
    force: Floats
    torque: Floats
    user_data: NDArray[np.uint64]


class JointCalls(Calls):
    def add_joint(
        self, kind: Joint, first: ArrayLike | None, second: ArrayLike | None, *, anchor: ArrayLike,
        second_anchor: ArrayLike | None = None, break_force: ArrayLike = math.inf, break_torque: ArrayLike = math.inf,
        collide_connected: ArrayLike = False, user_data: ArrayLike = 0,
    ) -> Handles:
        """Joins two bodies and returns a handle. Given arrays, here or in `kind`, it adds a joint for each row.

        Either body may be None or 0, for the world. Anchors and axes are in the world frame, at the present poses. An
        angle or offset is the second body's relative to the first, right-handed, and zero at present.
        """
        if not isinstance(kind, Joint):
            raise TypeError(f"kind: must be a joint such as scree.HingeJoint(), got {type(kind).__name__}")
        options = dict(first=first, second=second, second_anchor=second_anchor, break_force=break_force,
                       break_torque=break_torque, collide_connected=collide_connected, user_data=user_data)
        batch = Batch({"anchor": anchor}, {**options, **_flatten(vars(kind))})
        added: Handles = batch.map(self._engine, kind._call)["joint"]
        return added

    def remove_joint(self, joint: ArrayLike) -> None:
        """Its handle goes stale."""
        self._run("remove_joint", joint=joint)

    def contains_joint(self, joint: ArrayLike) -> Flags:
        """False once the joint has broken or been removed."""
        return self._value("contains_joint", joint=joint)

    def joint_position(self, joint: ArrayLike, axis: ArrayLike = "main") -> Floats:
        """The angle, with whole turns counted, or the offset or distance.

        For a generic joint, `axis` is one of "along_x" to "about_z", here and in the calls that set its drives.
        """
        return self._value("joint_position", joint=joint, axis=As("joint_axis", axis))

    def joint_anchors(self, joint: ArrayLike) -> tuple[Points, Points]:
        """Where the first and the second body's anchors are now."""
        anchors = self._map("joint_anchors", joint=joint)
        return anchors["first"], anchors["second"]

    def joint_reaction(self, joint: ArrayLike) -> Load:
        """What it did to its second body, over the last step for which it was awake. The torque is about the anchor."""
        return Load(**self._map("joint_reaction", joint=joint))

    def set_joint_limits(self, joint: ArrayLike, limits: ArrayLike, axis: ArrayLike = "main") -> None:
        """Takes (low, high). In a batch, the joints before a bad value keep their new one."""
        self._drive("limits", joint, limits, axis)

    def set_joint_motor(self, joint: ArrayLike, motor: Motor, axis: ArrayLike = "main") -> None:
        """`Motor(0, 0)` switches it off. In a batch, the joints before a bad value keep their new one."""
        self._drive("motor", joint, motor, axis)

    def set_joint_spring(self, joint: ArrayLike, spring: Spring, axis: ArrayLike = "main") -> None:
        """`Spring(0)` switches it off. In a batch, the joints before a bad value keep their new one."""
        self._drive("spring", joint, spring, axis)

    def joint_events(self) -> JointEvents:
        """The joints that went with a body before the last step, and then those that broke in it."""
        return JointEvents(**self._run("joint_events"))

    def _drive(self, part: str, joint: ArrayLike, value: object, axis: ArrayLike) -> None:
        batch = Batch({"joint": joint, "axis": As("joint_axis", axis)}, _flatten({part: value}), lead="joint")
        batch.run(self._engine, f"set_joint_{part}")
