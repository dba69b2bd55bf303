"""Making bodies, reading and changing them, and pushing them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._columns import As, Batch, Table, single_columns
from ._errors import Error
from ._kinds import Array, Flags, Floats, Handles, Points, Words
from ._shapes import Material, Shape, ShapeCalls, material_arguments, materials_in


@dataclass(frozen=True, eq=False)
class BodyState:
    """What a step changes. The fields mean what they do in `World.add_body`."""

    position: Points
    orientation: Floats
    velocity: Floats
    angular_velocity: Floats


@dataclass(frozen=True, eq=False)
class TargetPose:
    """Where a kinematic body's shape is to be."""

    position: Points
    orientation: Floats


@dataclass(frozen=True, eq=False)
class Bounds:
    """The corners of a box along the world's axes, as `World.overlap_box` takes them."""

    low: Points
    high: Points


@dataclass(frozen=True, eq=False)
class NamedForces(Table):
    """What `World.set_force` has given a body."""

    name: NDArray[np.object_]
    force: Floats
    torque: Floats
    tangential: Flags


@dataclass(frozen=True, eq=False)
class BodyProperties:
    """What a step leaves alone. The fields mean what they do in `World.add_body`."""

    shape: Handles
    motion: NDArray[np.str_]
    mass: Floats
    centre_of_mass: Floats
    inertia: Floats
    friction: Floats
    restitution: Floats
    rolling_friction: Floats
    material: Words
    youngs_modulus: Floats
    poisson_ratio: Floats
    surface_energy: Floats
    linear_damping: Floats
    angular_damping: Floats
    gravity_scale: Floats
    linear_locks: Flags
    angular_locks: Flags
    category: Words
    mask: Words
    group: NDArray[np.int32]
    surface_velocity: Floats
    sensor: Flags
    bullet: Flags
    particle: Flags
    user_data: NDArray[np.uint64]
    hooked: Flags
    enabled: Flags
    can_sleep: Flags


def _options(arguments: dict[str, Any], *others: str) -> dict[str, Any]:
    """A method's `locals()`, less `self` and the others."""
    return {name: value for name, value in arguments.items() if name != "self" and name not in others}


def _force_name(name: str) -> dict[str, Array]:
    if not isinstance(name, str):
        raise TypeError(f"name: must be a str, got {type(name).__name__}")
    return {"name": np.frombuffer(name.encode(), np.uint8)}


class BodyCalls(ShapeCalls):
    def add_body(
        self, shape: Shape | ArrayLike | None, *, motion: ArrayLike | None = None,
        position: ArrayLike | None = None, orientation: ArrayLike | None = None,
        velocity: ArrayLike | None = None, angular_velocity: ArrayLike | None = None,
        density: ArrayLike | None = None, mass: ArrayLike | None = None,
        centre_of_mass: ArrayLike | None = None, inertia: ArrayLike | None = None,
        friction: ArrayLike | None = None, restitution: ArrayLike | None = None,
        rolling_friction: ArrayLike | None = None, material: ArrayLike | None = None,
        youngs_modulus: ArrayLike | None = None, poisson_ratio: ArrayLike | None = None,
        surface_energy: ArrayLike | None = None,
        linear_damping: ArrayLike | None = None, angular_damping: ArrayLike | None = None,
        gravity_scale: ArrayLike | None = None,
        linear_locks: ArrayLike | None = None, angular_locks: ArrayLike | None = None,
        category: ArrayLike | None = None, mask: ArrayLike | None = None, group: ArrayLike | None = None,
        surface_velocity: ArrayLike | None = None, sensor: ArrayLike | None = None, bullet: ArrayLike | None = None,
        particle: ArrayLike | None = None, user_data: ArrayLike | None = None, hooked: ArrayLike | None = None,
        enabled: ArrayLike | None = None, can_sleep: ArrayLike | None = None,
    ) -> Handles:
        """Adds a body and returns its handle. Given arrays, it adds a body for each row and returns an array.

        Args:
            shape: A handle from `add_shape`; or a shape such as `Sphere(0.1)`, which is added anew by each call; or
                None, for a particle that touches nothing.
            motion: "dynamic" (the default), "kinematic" or "static".
            position, orientation: Of the shape's frame, in m and as a quaternion (x, y, z, w).
            velocity, angular_velocity: Of the centre of mass, in m/s and rad/s, in world axes.
            density, mass: One or the other, in kg/m³ or kg. The default is 1000 kg/m³.
            centre_of_mass, inertia: In the shape's frame, the second as a 3 × 3 matrix. The shape's own by default.
            friction: 0.6 by default. A pair takes the geometric mean.
            restitution, rolling_friction: 0 by default. A pair takes the larger.
            material: A number of your choosing, for `set_pair_material` and for reports. If `define_material` has been
                given it, that supplies the coefficients which are left out here.
            youngs_modulus, poisson_ratio: In Pa, or 0 (the default) for a rigid body; and 0.3 by default. A pair in
                which either has a modulus follows Hertz and Mindlin.
            surface_energy: In J/m², 0 by default. A pair takes the geometric mean, and holds a pull of up to 3πγR.
            linear_damping, angular_damping: Per second.
            gravity_scale: 1 by default.
            linear_locks, angular_locks: Three flags: the world axes along or about which it may not move.
            category, mask, group: Bodies collide if each one's category (1) shares a bit with the other's mask (all
                bits). But those of one positive group always do, and those of one negative group never.
            surface_velocity: In the shape's frame: friction acts as if the surface slid like a conveyor belt.
            sensor: It collides with nothing, and reports the bodies that enter and leave it.
            bullet: It has continuous collision against dynamic bodies too.
            particle: It is a point mass, which never turns.
            user_data: Any unsigned 64-bit number.
            hooked: Its contacts are passed to the function of `set_contact_hook`.
            enabled: If False, it takes no part in steps, contacts, joints, sensors or queries.
            can_sleep: If False, it keeps its whole island awake.
        """
        options = _options(locals())
        if not isinstance(shape, Shape):
            added: Handles = Batch({}, options).map(self._engine, "add_body")["body"]
            return added
        handles = self.add_shape(shape)
        try:
            return self.add_body(**{**options, "shape": handles})
        except (Error, TypeError):
            self.remove_shape(handles)
            raise

    def remove_body(self, body: ArrayLike) -> None:
        """Its joints go with it, and its handle goes stale."""
        self._run("remove_body", body=body)

    def bodies(self) -> Handles:
        """Every body. Until one is removed, they are in the order in which they were added."""
        return self._run("bodies")["body"]

    def contains(self, body: ArrayLike) -> Flags:
        """Whether the handle is still good."""
        return self._value("contains", body=body)

    def position(self, body: ArrayLike) -> Points:
        """Of the shape's frame, in m."""
        return self._value("position", body=body)

    def orientation(self, body: ArrayLike) -> Floats:
        """As a unit quaternion (x, y, z, w)."""
        return self._value("orientation", body=body)

    def velocity(self, body: ArrayLike) -> Floats:
        """Of the centre of mass, in m/s."""
        return self._value("velocity", body=body)

    def angular_velocity(self, body: ArrayLike) -> Floats:
        """In rad/s, in world axes."""
        return self._value("angular_velocity", body=body)

    def point_velocity(self, body: ArrayLike, point: ArrayLike) -> Floats:
        """Of the point of the body that is at this place in the world, in m/s."""
        return self._value("point_velocity", body=body, point=point)

    def bounds(self, body: ArrayLike) -> Bounds:
        """The smallest box around the body. That of a turned mesh may be larger, and that of a plane is infinite."""
        return Bounds(**self._map("bounds", body=body))

    def mass(self, body: ArrayLike) -> Floats:
        """In kg. For a static or kinematic body, what it would have as a dynamic one."""
        return self._value("mass", body=body)

    def is_enabled(self, body: ArrayLike) -> Flags:
        """Whether the body takes part in the world. `set_properties` changes that."""
        return self._value("is_enabled", body=body)

    def is_awake(self, body: ArrayLike) -> Flags:
        """False for static and disabled bodies, and true for other kinematic ones."""
        return self._value("is_awake", body=body)

    def wake(self, body: ArrayLike) -> None:
        """Wakes a sleeping body along with its island."""
        self._run("wake", body=body)

    def put_to_sleep(self, body: ArrayLike) -> None:
        """Stops a dynamic body and puts it to sleep now, with its island, unless one of those cannot sleep."""
        self._run("put_to_sleep", body=body)

    def state(self, body: ArrayLike) -> BodyState:
        """The pose and both velocities."""
        return BodyState(**self._map("state", body=body))

    def set_state(
        self, body: ArrayLike, *, position: ArrayLike | None = None, orientation: ArrayLike | None = None,
        velocity: ArrayLike | None = None, angular_velocity: ArrayLike | None = None,
    ) -> None:
        """Changes what is given and keeps the rest. It wakes the body and whatever was resting on it."""
        Batch({"body": body}, _options(locals(), "body"), lead="body").run(self._engine, "set_state")

    def set_target_pose(
        self, body: ArrayLike, position: ArrayLike | None = None, orientation: ArrayLike | None = None,
    ) -> None:
        """The next step moves a kinematic body to this pose, carrying its riders. The step after that stops it there.

        What is not given is kept. Setting the body's state drops the target.
        """
        Batch({"body": body}, _options(locals(), "body"), lead="body").run(self._engine, "set_target_pose")

    def target_pose(self, body: ArrayLike) -> TargetPose:
        """NaN for a body that has no target, or has stopped there."""
        return TargetPose(**self._map("target_pose", body=body))

    def properties(self, body: ArrayLike) -> BodyProperties:
        """Shape, mass, material, filter and the like."""
        return BodyProperties(**self._map("properties", body=body))

    def set_properties(
        self, body: ArrayLike, *, shape: ArrayLike | None = None, motion: ArrayLike | None = None,
        mass: ArrayLike | None = None, centre_of_mass: ArrayLike | None = None, inertia: ArrayLike | None = None,
        friction: ArrayLike | None = None, restitution: ArrayLike | None = None,
        rolling_friction: ArrayLike | None = None, material: ArrayLike | None = None,
        youngs_modulus: ArrayLike | None = None, poisson_ratio: ArrayLike | None = None,
        surface_energy: ArrayLike | None = None,
        linear_damping: ArrayLike | None = None, angular_damping: ArrayLike | None = None,
        gravity_scale: ArrayLike | None = None,
        linear_locks: ArrayLike | None = None, angular_locks: ArrayLike | None = None,
        category: ArrayLike | None = None, mask: ArrayLike | None = None, group: ArrayLike | None = None,
        surface_velocity: ArrayLike | None = None, sensor: ArrayLike | None = None, bullet: ArrayLike | None = None,
        user_data: ArrayLike | None = None, hooked: ArrayLike | None = None,
        enabled: ArrayLike | None = None, can_sleep: ArrayLike | None = None,
    ) -> None:
        """Changes what is given and keeps the rest. The arguments are those of `add_body`.

        A new shape, given by its handle, keeps the body's density. A new mass with no new inertia scales the old one.
        """
        Batch({"body": body}, _options(locals(), "body"), lead="body").run(self._engine, "set_properties")

    def apply_force(self, body: ArrayLike, force: ArrayLike, point: ArrayLike | None = None) -> None:
        """In N, at a point of the world or else at the centre of mass. It acts through the next step only."""
        Batch({"body": body, "force": force}, {"point": point}).run(self._engine, "apply_force")

    def apply_torque(self, body: ArrayLike, torque: ArrayLike) -> None:
        """In N·m, in world axes. It acts through the next step only."""
        self._run("apply_torque", body=body, torque=torque)

    def apply_impulse(self, body: ArrayLike, impulse: ArrayLike, point: ArrayLike | None = None) -> None:
        """In N·s, at a point of the world or else at the centre of mass."""
        Batch({"body": body, "impulse": impulse}, {"point": point}).run(self._engine, "apply_impulse")

    def apply_angular_impulse(self, body: ArrayLike, impulse: ArrayLike) -> None:
        """In N·m·s, in world axes."""
        self._run("apply_angular_impulse", body=body, impulse=impulse)

    def set_force(
        self, body: ArrayLike, name: str, force: ArrayLike = (0, 0, 0), *, torque: ArrayLike = (0, 0, 0),
        tangential: ArrayLike = False,
    ) -> None:
        """Adds or replaces a force that lasts from step to step, under a name of 1 to 31 bytes.

        A tangential force acts only along the surface that the body touches, and not at all in the air.
        """
        batch = Batch(_options(locals(), "name"), lead="body")
        batch.beside(_force_name(name)).run(self._engine, "set_force")

    def remove_force(self, body: ArrayLike, name: str) -> None:
        """Removes the lasting force of that name from each body that has one."""
        Batch({"body": body}).beside(_force_name(name)).run(self._engine, "remove_force")

    def named_forces(self, body: ArrayLike) -> NamedForces:
        """The lasting forces of one body, by name."""
        return NamedForces(**Batch({}).beside(single_columns({"body": body})).run(self._engine, "named_forces"))

    def define_material(self, material: Material) -> None:
        """Enters it in the world's table under its `id`, for bodies that are given that `material` from now on."""
        self._set("define_material", **{name: values[0] for name, values in material_arguments([material]).items()})

    def materials(self) -> dict[int, Material]:
        """The world's table, by id."""
        return {material.id: material for material in materials_in(self._run("materials"))}

    def is_pair_enabled(self, a: ArrayLike, b: ArrayLike) -> Flags:
        """False if `set_pair_enabled` has switched the two off."""
        return self._value("is_pair_enabled", a=a, b=b)

    def set_pair_enabled(self, a: ArrayLike, b: ArrayLike, enabled: ArrayLike) -> None:
        """Two bodies that are switched off do not collide, whatever their filters say."""
        self._run("set_pair_enabled", a=a, b=b, enabled=enabled)

    def pair_material(self, a: int, b: int) -> Material | None:
        """What `set_pair_material` has set for two `material` numbers."""
        ids = single_columns({"a": As("uint32", a), "b": As("uint32", b)})
        return next(iter(materials_in(Batch({}).beside(ids).run(self._engine, "pair_material"))), None)

    def set_pair_material(self, a: int, b: int, material: Material | None) -> None:
        """Sets the coefficients between two `material` numbers, not both 0. None restores the usual mixing."""
        ids = single_columns({"a": As("uint32", a), "b": As("uint32", b)})
        batch = Batch({} if material is None else material_arguments([material]))
        batch.beside(ids).run(self._engine, "set_pair_material")
