"""Joints. Where an axis is angular, read rad for m and N·m for N."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._columns import As, Batch, Calls, Table, fields_of, single_columns
from ._events import Load
from ._joint_kinds import (BallJoint, Coupling, DistanceJoint, FixedJoint, Frame, GenericAxis, GenericJoint, HingeJoint,
                           Joint, Motor, PoseDrive, Servo, SliderJoint, Spring)
from ._kinds import Flags, Floats, Handles, Points

_PARTS = {"motor": Motor, "spring": Spring, "servo": Servo, "pose": PoseDrive, "coupling": Coupling,
          "frames[0]": Frame, "frames[1]": Frame, "along": GenericAxis, "about": GenericAxis}
# The fields whose names alone do not tell their kinds.
_KINDS = {"motor.velocity": "float", "pose_drive.target": "rotation", "coupling.leader": "joint",
          "coupling.ratio": "double", "coupling.offset": "double", "coupling.axis": "joint_axis",
          "coupling.leader_axis": "joint_axis"}
_GENERIC_AXES = ("along_x", "along_y", "along_z", "about_x", "about_y", "about_z")


def _flatten(fields: dict[str, object]) -> dict[str, object]:
    """Writes out the records among the fields, as in "about_x.motor.velocity"."""
    flat: dict[str, object] = {}
    for name, value in fields.items():
        if part := _PARTS.get(name.rpartition(".")[2].partition("_")[0]):
            flat.update(_flatten(fields_of(name, value, part)))
        elif value is not None and (kind := _KINDS.get(".".join(name.split(".")[-2:]))):
            flat[name] = As(kind, value)
        else:
            flat[name] = value
    return flat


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
        self, kind: Joint, first: ArrayLike | None, second: ArrayLike | None, *, anchor: ArrayLike | None = None,
        second_anchor: ArrayLike | None = None, break_force: ArrayLike = math.inf, break_torque: ArrayLike = math.inf,
        collide_connected: ArrayLike = False, user_data: ArrayLike = 0, frames: tuple[Frame, Frame] | None = None,
        nearest_angle: ArrayLike = 0, coupling: Coupling | None = None,
    ) -> Handles:
        """Joins two bodies and returns a handle. Given arrays, here or in `kind`, it adds a joint for each row.

        Either body may be None or 0, for the world. Anchors and axes are in the world frame, at the present poses. An
        angle or offset is the second body's relative to the first, right-handed, and zero at present. With
        `frames` in place of the anchors, one on each body, axes are in those, and zero is where they coincide.
        """
        if not isinstance(kind, Joint):
            raise TypeError(f"kind: must be a joint such as scree.HingeJoint(), got {type(kind).__name__}")
        if frames is None and anchor is None:
            raise TypeError("anchor: must be given, unless frames are")
        if frames is not None and not (isinstance(frames, (tuple, list)) and len(frames) == 2 and all(frames)):
            raise TypeError("frames: must be two scree.Frame, one on each body")
        sides = {f"frames[{side}]": frame for side, frame in enumerate(frames or ())}
        options = dict(anchor=anchor, first=first, second=second, second_anchor=second_anchor, break_force=break_force,
                       break_torque=break_torque, collide_connected=collide_connected, user_data=user_data,
                       nearest_angle=nearest_angle)
        batch = Batch({}, {**options, **_flatten({**vars(kind), **sides, "coupling": coupling})})
        added: Handles = batch.map(self._engine, kind._call)["joint"]
        return added

    def remove_joint(self, joint: ArrayLike) -> None:
        """Its handle goes stale."""
        self._run("remove_joint", joint=joint)

    def contains_joint(self, joint: ArrayLike) -> Flags:
        """False once the joint has broken or been removed."""
        return self._value("contains_joint", joint=joint)

    def joints(self, body: ArrayLike | None = None) -> Handles:
        """Every joint, or those of one body, by ascending index."""
        found: Handles = Batch({}).beside(single_columns({"body": body})).run(self._engine, "joints")["value"]
        return found

    def joint_definition(self, joint: ArrayLike) -> dict[str, Any]:
        """One joint as it stands now, as the arguments of `add_joint`: `add_joint(**definition)` makes it again."""
        single_columns({"joint": joint})
        found = self._map("joint_definition", joint=joint)
        frames = tuple(Frame(found.pop(f"{end}_position"), found.pop(f"{end}_orientation"))
                       for end in ("first", "second"))
        kind = self._kind_of(joint, *(found.pop(name) for name in ("kind", "cone", "axis", "y_axis")))
        coupling = self.joint_coupling(joint)
        return {**found, "kind": kind, "frames": frames, "coupling": coupling if coupling.leader else None}

    def joint_position(self, joint: ArrayLike, axis: ArrayLike = "main") -> Floats:
        """The angle, with whole turns counted, or the offset or distance.

        For a generic joint, `axis` is one of "along_x" to "about_z", here and in the calls that set its drives.
        """
        return self._value("joint_position", joint=joint, axis=As("joint_axis", axis))

    def joint_speed(self, joint: ArrayLike, axis: ArrayLike = "main") -> Floats:
        """The rate at which the position changes."""
        return self._value("joint_speed", joint=joint, axis=As("joint_axis", axis))

    def joint_target(self, joint: ArrayLike, axis: ArrayLike = "main") -> Floats:
        """That of the axis's servo, or if it has none, of its spring."""
        return self._value("joint_target", joint=joint, axis=As("joint_axis", axis))

    def joint_limits(self, joint: ArrayLike, axis: ArrayLike = "main") -> Floats:
        """(low, high), along the last axis."""
        ends = self._setting("limits", joint, axis)
        return np.stack([ends["low"], ends["high"]], axis=-1)

    def joint_motor(self, joint: ArrayLike, axis: ArrayLike = "main") -> Motor:
        """Its `max_force` is zero if it is off."""
        return Motor(**self._setting("motor", joint, axis))

    def joint_spring(self, joint: ArrayLike, axis: ArrayLike = "main") -> Spring:
        """Its stiffness and damping are zero if it is off."""
        return Spring(**self._setting("spring", joint, axis))

    def joint_servo(self, joint: ArrayLike, axis: ArrayLike = "main") -> Servo:
        """Its `max_force` is zero if it is off."""
        return Servo(**self._setting("servo", joint, axis))

    def joint_pose_drive(self, joint: ArrayLike) -> PoseDrive:
        """Its stiffness and damping are zero if it is off."""
        return PoseDrive(**self._map("joint_pose_drive", joint=joint))

    def joint_coupling(self, joint: ArrayLike) -> Coupling:
        """Its `leader` is 0 if the joint follows none."""
        return Coupling(**self._map("joint_coupling", joint=joint))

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

    def set_joint_servo(self, joint: ArrayLike, servo: Servo, axis: ArrayLike = "main") -> None:
        """It takes the place of the axis's motor. `Servo(None, 0)` switches it off. A batch is as for a spring."""
        self._drive("servo", joint, servo, axis)

    def set_joint_pose_drive(self, joint: ArrayLike, drive: PoseDrive) -> None:
        """For a ball joint. `PoseDrive(None, 0)` switches it off. A batch is as for a spring."""
        self._drive("pose_drive", joint, drive, "main")

    def set_joint_coupling(self, joint: ArrayLike, coupling: Coupling | None) -> None:
        """Gears the joint to another until either goes. None ends that. A batch is as for a spring."""
        self._drive("coupling", joint, coupling, "main")

    def set_joint_target(self, joint: ArrayLike, target: ArrayLike, axis: ArrayLike = "main") -> None:
        """Moves the target of the axis's servo, or if it has none, of its spring. The same value wakes nothing."""
        batch = Batch({"joint": joint, "target": target, "axis": As("joint_axis", axis)}, lead="joint")
        batch.run(self._engine, "set_joint_target")

    def reset_bodies(self, body: ArrayLike) -> None:
        """Makes bodies forget their contacts, their joints' forces and turns, their pending forces and their rest.

        Set their states first. If no other body can move, the steps that follow are those of a new world, to the bit.
        """
        self._run("reset_bodies", body=body)

    def joint_events(self) -> JointEvents:
        """The joints that went with a body before the last step, and then those that broke in it."""
        return JointEvents(**self._run("joint_events"))

    def _setting(self, part: str, joint: ArrayLike, axis: ArrayLike) -> dict[str, Any]:
        return self._map(f"joint_{part}", joint=joint, axis=As("joint_axis", axis))

    def _drives_of(self, joint: ArrayLike, axis: str = "main") -> dict[str, Any]:
        return {part: getattr(self, f"joint_{part}")(joint, axis) for part in ("limits", "motor", "spring", "servo")}

    def _kind_of(self, joint: ArrayLike, number: int, cone: float, axis: ArrayLike, y_axis: ArrayLike) -> Joint:
        kind = (BallJoint, HingeJoint, SliderJoint, FixedJoint, DistanceJoint, GenericJoint)[number]
        if kind is FixedJoint:
            return FixedJoint()
        if kind is GenericJoint:
            axes = {name: GenericAxis(**self._drives_of(joint, name)) for name in _GENERIC_AXES}
            return GenericJoint(axis, y_axis, **axes)
        drives = self._drives_of(joint)
        if kind is BallJoint:
            drives.update(cone=cone, twist=drives.pop("limits"), pose_drive=self.joint_pose_drive(joint))
        return kind(**drives)

    def _drive(self, part: str, joint: ArrayLike, value: object, axis: ArrayLike) -> None:
        batch = Batch({"joint": joint, "axis": As("joint_axis", axis)}, _flatten({part: value}), lead="joint")
        batch.run(self._engine, f"set_joint_{part}")
