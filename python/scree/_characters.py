"""Capsules that walk."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._columns import As, Batch, Calls, Table, single_columns
from ._errors import Error
from ._kinds import KINDS, Array, Flags, Floats, Handles, Points, Words

_DEFAULTS = {name: KINDS[kind].decode(data) for name, kind, data in _native.default_character()}
_KINDS = {name: kind for name, kind, _ in _native.default_character() if "." not in name}


@dataclass(frozen=True, eq=False)
class CharacterContacts(Table):
    """The surfaces that characters touched in their last move. `character` is a place in the flattened batch.

    The normal is out of the body. The forces act on the character, and are means over the move.
    """

    character: NDArray[np.int64]
    body: Handles
    point: Points
    normal: Floats
    material: Words
    normal_force: Floats
    tangential_force: Floats


class Character:
    """A capsule that walks, or an array of them: a plain value that `World.move_characters` takes through a world.

    Any attribute but `contacts` may be given as a keyword. The largest argument sets the shape of the batch. Each
    attribute is then an array of that shape, to change in place or to assign to. Copy or pickle it to save it.

    Attributes:
        position: Of the capsule's centre, in m.
        controlled_velocity: What input asks for, in m/s. Walls and slopes steer the motion that it makes.
        physical_velocity: From gravity, forces, hits and the ground's motion. Add to it to jump.
        force, tangential_force: In N, at every move. The second acts only along what the character touches.
        radius, half_height, up: The capsule: 0.3 m, 0.6 m without the caps, and +y.
        mass, gravity_scale: 80 kg and 1.
        max_slope: 0.8 rad. Anything steeper is a wall.
        step_height, snap_distance: 0.35 m: the tallest ledge that it walks up, and the deepest drop that it follows.
        overlap_threshold: 0.005 m. It is moved out of any deeper overlap.
        push_force: 500 N: the hardest that walking pushes a dynamic body.
        controlled_damping, physical_damping: Per second.
        friction, restitution, rolling_friction, material, category, mask, group: As a body's, but the friction is 2.
        youngs_modulus, poisson_ratio, surface_energy: The rest of its material. Its own moves are rigid.
        body: From `World.attach_body`, or 0.
        velocity: How it really moved in the last move. The rest are from that move too.
        on_ground, gripping: Whether it stands on something, and whether friction has matched its speed to that.
        ground_body, ground_point, ground_normal, ground_material, ground_velocity: Zero in the air.
        contacts: The surfaces that it touched.
    """

    __module__ = "scree"  # Pickles name the public place, which will not move.

    position: Points
    controlled_velocity: Floats
    physical_velocity: Floats
    force: Floats
    tangential_force: Floats
    radius: Floats
    half_height: Floats
    up: Floats
    mass: Floats
    gravity_scale: Floats
    max_slope: Floats
    step_height: Floats
    snap_distance: Floats
    overlap_threshold: Floats
    push_force: Floats
    controlled_damping: Floats
    physical_damping: Floats
    friction: Floats
    restitution: Floats
    rolling_friction: Floats
    material: Words
    youngs_modulus: Floats
    poisson_ratio: Floats
    surface_energy: Floats
    category: Words
    mask: Words
    group: NDArray[np.int32]
    body: Handles
    velocity: Floats
    on_ground: Flags
    gripping: Flags
    ground_body: Handles
    ground_point: Points
    ground_normal: Floats
    ground_material: Words
    ground_velocity: Floats
    contacts: CharacterContacts

    def __init__(self, position: ArrayLike = (0, 0, 0), **attributes: ArrayLike) -> None:
        if unknown := attributes.keys() - _KINDS.keys():
            raise TypeError(f"{min(unknown)}: is not something that a character has")
        defaults = {name: _DEFAULTS[name][0] for name in _KINDS}
        batch = _batch_of({**defaults, "position": position, **attributes})
        vars(self)["_shape"] = batch.shape
        self._take(_DEFAULTS | {name: _rows(batch, name) for name in _KINDS})

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the batch: () for one character."""
        shape: tuple[int, ...] = vars(self)["_shape"]
        return shape

    def __repr__(self) -> str:
        return f"<scree.Character: shape={self.shape}>"

    def __setattr__(self, name: str, value: ArrayLike) -> None:
        if name not in _KINDS:
            raise AttributeError(f"{name}: is not something of a character's that can be set")
        batch = Batch({"characters": As("flag", np.zeros(self.shape, bool)), name: As(_KINDS[name], value)},
                      lead="characters")
        self._take({name: _rows(batch, name)})

    def __copy__(self) -> "Character":
        """The copy has arrays of its own."""
        copy = Character.__new__(Character)
        vars(copy).update(vars(self), **{name: getattr(self, name).copy() for name in _KINDS})
        return copy

    def _take(self, columns: dict[str, Array]) -> None:
        contacts = {name.removeprefix("contacts."): rows for name, rows in columns.items() if name not in _KINDS}
        if contacts:
            vars(self)["contacts"] = CharacterContacts(**contacts)
        for name in columns.keys() & _KINDS.keys():
            vars(self)[name] = columns[name].reshape(self.shape + columns[name].shape[1:])[()]


def _batch_of(attributes: dict[str, ArrayLike]) -> Batch:
    return Batch({name: As(_KINDS[name], attributes[name]) for name in _KINDS})


def _rows(batch: Batch, name: str) -> Array:
    """A new array with a row for each element, where the batch may hold one for them all."""
    column = batch.columns[name].reshape(-1, *_DEFAULTS[name].shape[1:])
    return np.broadcast_to(column, (math.prod(batch.shape), *column.shape[1:])).copy()


def character_batch(characters: Character) -> Batch:
    if not isinstance(characters, Character):
        raise TypeError(f"characters: must be a scree.Character, got {type(characters).__name__}")
    return _batch_of(vars(characters))


def saved_characters(results: list[tuple[str, str, bytearray]]) -> Character:
    columns = {name: KINDS[kind].decode(data) for name, kind, data in results}
    characters = Character(columns["position"])
    characters._take(columns)
    return characters


class CharacterCalls(Calls):
    def move_characters(self, characters: Character, dt: float) -> None:
        """Moves them through the next `dt` seconds. Pass all of a world's at once, just before a step of that `dt`."""
        self._change(characters, "move_characters", dt=As("float", dt))

    def attach_body(self, characters: Character) -> None:
        """Gives each a kinematic capsule that follows it, for bodies, sensors, queries and other characters to meet.

        Call it again after changing the capsule, the material or the filter.
        """
        self._change(characters, "attach_body")

    def detach_body(self, characters: Character) -> None:
        """Removes that body and its shape, from each that has one."""
        self._change(characters, "detach_body")

    def _change(self, characters: Character, call: str, **others: object) -> None:
        batch = character_batch(characters).beside(single_columns(others))
        try:
            characters._take(batch.run(self._engine, call))
        except Error as error:
            raise Error(re.sub(r"^settings\.(\w+\.)?", "", str(error)), code=error.code) from None
