"""The kinds of joint, and what acts on their axes. Where an axis is angular, read rad for m and N·m for N."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from numpy.typing import ArrayLike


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


@dataclass(frozen=True, eq=False)
class Servo:
    """Moves an axis to `target`, or to where it started, and holds it against any load below `max_force`."""

    target: ArrayLike | None
    max_force: ArrayLike
    max_speed: ArrayLike = math.inf


@dataclass(frozen=True, eq=False)
class PoseDrive:
    """Turns a ball joint to `target`, the second body's orientation in the first's axes, or to its zero pose."""

    target: ArrayLike | None
    stiffness: ArrayLike
    damping: ArrayLike = 0
    max_torque: ArrayLike = math.inf


@dataclass(frozen=True, eq=False)
class Coupling:
    """position = ratio × the leader's position + offset. The default offset is that of the present positions."""

    leader: ArrayLike
    ratio: ArrayLike = 1
    offset: ArrayLike | None = None
    axis: ArrayLike = "main"
    leader_axis: ArrayLike = "main"


@dataclass(frozen=True, eq=False)
class Frame:
    """Where a joint is on one body, in the frame of that body's shape, or of the world."""

    position: ArrayLike = (0, 0, 0)
    orientation: ArrayLike = (0, 0, 0, 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class GenericAxis:
    """One axis of a generic joint. Unlike an axis that is left out, it is free unless it is given limits."""

    limits: ArrayLike = (-math.inf, math.inf)
    motor: Motor | None = None
    spring: Spring | None = None
    servo: Servo | None = None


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
    motor: Motor | None = None
    spring: Spring | None = None
    servo: Servo | None = None
    pose_drive: PoseDrive | None = None
    _call = "add_ball_joint"


@dataclass(frozen=True, eq=False)
class _OneAxis(Joint):
    axis: ArrayLike = (1, 0, 0)
    _: KW_ONLY
    limits: ArrayLike | None = None
    motor: Motor | None = None
    spring: Spring | None = None
    servo: Servo | None = None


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
    servo: Servo | None = None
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
