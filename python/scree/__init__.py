"""3D rigid-body physics on NumPy arrays. Start with `World`, or with `load_scene`.

>>> import scree
>>> world = scree.World()
>>> floor = world.add_body(scree.Plane(), motion="static")
>>> balls = world.add_body(scree.Sphere(0.5), position=[(0, 2, 0), (3, 5, 0)])
>>> world.step(1 / 60, steps=120)
>>> world.position(balls)[:, 1].round(2)
array([0.5, 0.5])
"""

from . import _native, _signatures
from ._bodies import TargetPose, BodyProperties, BodyState, Bounds, NamedForces
from ._characters import Character, CharacterContacts
from ._equipment import RegionMeasures
from ._errors import Error
from ._events import BodyEvents, ContactEvents, ContactPoints, EventChildren, HitEvents, Load, Reports, SensorEvents
from ._hook import PendingContacts
from ._joint_kinds import (BallJoint, Coupling, DistanceJoint, FixedJoint, Frame, GenericAxis, GenericJoint, HingeJoint,
                           Joint, Motor, PoseDrive, Servo, SliderJoint, Spring)
from ._joints import JointEvents
from ._periodic import PeriodicBox, PeriodicStress
from ._queries import AllHits, Hits, Overlaps, QueryFilter
from ._scene import RegionReport, Scene, Tally, load_scene
from ._shapes import (Box, Capsule, CollisionFilter, Compound, Cone, Cylinder, Ellipsoid, HeightField, Hull, Material,
                      Mesh, Plane, ScaledHull, Shape, ShapeProperties, Sphere)
from ._world import Checkpoint, Snapshot, SplitImpulse, StepProfile, World, load_checkpoint, step_worlds

__version__ = _native.version

__all__ = [
    "TargetPose", "Bounds", "Character", "CharacterContacts", "NamedForces", "Reports", "ScaledHull", "step_worlds",
    "AllHits", "BallJoint", "BodyEvents", "BodyProperties", "BodyState", "Box", "Capsule", "Checkpoint", "Compound",
    "Cone", "ContactEvents", "ContactPoints", "Cylinder", "DistanceJoint", "Ellipsoid", "Error", "FixedJoint",
    "GenericAxis", "GenericJoint", "HeightField", "HingeJoint", "HitEvents", "Hits", "Hull", "Joint", "JointEvents",
    "Load", "Material", "Mesh", "Motor", "Overlaps", "Plane", "QueryFilter", "Scene", "SensorEvents", "Shape",
    "ShapeProperties", "SliderJoint", "Snapshot", "Sphere", "SplitImpulse", "Spring", "StepProfile", "Tally", "World",
    "load_checkpoint", "load_scene",
    "Coupling", "Frame", "PoseDrive", "Servo",
    "CollisionFilter", "EventChildren", "PendingContacts", "RegionMeasures", "RegionReport",
    "PeriodicBox", "PeriodicStress",
]

_signatures.shorten_signatures(globals()[name] for name in __all__)
