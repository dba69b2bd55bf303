"""The world: its settings, its step, and saving it."""

import math
import numbers
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._bodies import BodyCalls
from ._characters import Character, CharacterCalls, character_batch, saved_characters
from ._columns import fields_of, single_columns
from ._equipment import EquipmentCalls
from ._errors import Error
from ._events import EventCalls
from ._hook import ContactHook, HookCaller, HookCalls, for_engine
from ._joints import JointCalls
from ._kinds import Floats, Handles
from ._periodic import PeriodicCalls
from ._queries import QueryCalls

Isa = Literal["auto", "baseline", "avx2"]
Integrator = Literal["semi_implicit_euler", "explicit_euler", "verlet"]
Path = str | os.PathLike[str]


@dataclass(frozen=True)
class SplitImpulse:
    """Makes contacts rigid, and undoes `percent` (up to 1) of the overlap beyond `slop` (m) after each step."""

    percent: float = 0.8
    slop: float | None = None


@dataclass(frozen=True)
class StepProfile:
    """Where the last step spent its time, and how finely it was taken. The phases may change between releases.

    Attributes:
        bodies_by_level: The awake dynamic bodies at each level of refinement, from 0 to 6.
        deepest_overlap: The furthest that a load pressed a body into another, as a share of its thickness.
        islands_held_back: How many needed a deeper level than `max_refinement`.
    """

    seconds: float
    phases: dict[str, float]
    awake_bodies: int
    pairs: int
    contacts: int
    bodies_by_level: tuple[int, ...]
    deepest_overlap: float
    islands_held_back: int


@dataclass(frozen=True)
class Snapshot:
    """All that a world's future depends on, in memory. It comes from `World.snapshot`, and never changes."""

    __module__ = "scree"  # Pickles name the public place, which will not move.

    _saved: _native.Snapshot
    _contact_hook: HookCaller | None = None

    def __getstate__(self) -> "World":
        world = World(threads=1)
        world.restore(self)
        return world

    def __setstate__(self, world: "World") -> None:
        vars(self).update(vars(world.snapshot()))


def path_bytes(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise Error("path: must not hold a null character")
    return encoded


def whole_number(name: str, value: int, low: int, high: int) -> int:
    if not isinstance(value, (int, numbers.Integral)):
        raise TypeError(f"{name}: must be an int, got {type(value).__name__}")
    if not low <= value <= high:
        raise Error(f"{name}: must be from {low} to {high}, got {value}")
    return int(value)


def _unless_nan(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def take_steps(steps: int, step_a_while: Callable[[int], int]) -> None:
    """Comes back to the interpreter every so often, which lets it answer Ctrl-C."""
    left = whole_number("steps", steps, 0, 10**18)
    while left > 0:
        left -= step_a_while(left)


def checked_step(dt: float, substeps: int) -> tuple[float, int]:
    if not isinstance(dt, (float, numbers.Real)):
        raise TypeError(f"dt: must be a number, got {type(dt).__name__}")
    return dt, whole_number("substeps", substeps, 1, 10_000)


class World(BodyCalls, CharacterCalls, EquipmentCalls, JointCalls, QueryCalls, EventCalls, HookCalls, PeriodicCalls):
    """Shapes, bodies and joints, and the step that moves them. Units are SI and angles are radians.

    Nearly every call takes one thing or an array of them, and answers in kind. Results are copies. A call that is
    refused raises `Error` or `TypeError`. Any threads may share a world: their calls take turns. Pickling or copying
    one goes through a checkpoint.

    Args:
        gravity: In m/s².
        length_scale: In m. Tolerances follow the diameter of each pair's smaller body, up to this.
        restitution_threshold: Slower impacts do not bounce. By default it follows each pair's size and gravity:
            1 m/s for bodies of 1 m.
        sleep: Whether bodies in equilibrium are left out of the step until something disturbs them.
        integrator: How a body that touches nothing follows its forces: "semi_implicit_euler", "explicit_euler" or
            "verlet".
        split_impulse: If given, contacts are rigid. Otherwise they are soft.
        max_refinement: The deepest level to which an island may be refined, from 0, which never refines, to 6.
            At level n it takes the step in 4ⁿ parts.
        accuracy: The overlap that a lasting load may cause before its island is refined, as a share of a body's
            thickness.
        threads: How many a step may use, or 0 for every core, within any CPU quota. It never changes the result.
        isa: The instruction set: "auto", "baseline" or "avx2". It never changes the result either.
    """

    __module__ = "scree"  # Pickles name the public place, which will not move.

    def __init__(
        self, *, gravity: ArrayLike = (0, -9.81, 0), length_scale: float = 1,
        restitution_threshold: float | None = None, sleep: bool = True, integrator: Integrator = "semi_implicit_euler",
        split_impulse: SplitImpulse | None = None, max_refinement: int = 4, accuracy: float = 0.01, threads: int = 0,
        isa: Isa = "auto",
    ) -> None:
        self._engine = _native.make_world(single_columns(dict(
            gravity=gravity, length_scale=length_scale, restitution_threshold=restitution_threshold, sleep=sleep,
            integrator=integrator, max_refinement=max_refinement, accuracy=accuracy, threads=threads, isa=isa,
            **fields_of("split_impulse", split_impulse, SplitImpulse))))

    @classmethod
    def _around(cls, engine: _native.Engine) -> "World":
        world = cls.__new__(cls)
        world._engine = engine
        return world

    def __repr__(self) -> str:
        return f"<scree.World: body_count={self.body_count}, joint_count={self.joint_count}>"

    def step(self, dt: float, *, steps: int = 1, substeps: int = 4) -> None:
        """Takes `steps` steps of `dt` seconds. Each finds contacts once and solves them in `substeps` equal parts.

        Other Python threads run meanwhile. Ctrl-C stops it between two steps, and the world can go on from there.
        Pushes act in the first step, and events are those of the last.
        """
        dt, substeps = checked_step(dt, substeps)
        take_steps(steps, lambda most: self._engine.step_world(most, dt, substeps))

    @property
    def gravity(self) -> Floats:
        """In m/s²."""
        gravity: Floats = self._summary("gravity")
        gravity.flags.writeable = False  # so that `world.gravity[1] = 0` does not quietly change a copy
        return gravity

    def set_gravity(self, gravity: ArrayLike) -> None:
        """Wakes every body."""
        self._set("set_gravity", gravity=gravity)

    @property
    def integrator(self) -> str:
        """How a body that touches nothing follows its forces."""
        return str(self._summary("integrator"))

    def set_integrator(self, integrator: Integrator) -> None:
        """Uses "semi_implicit_euler", "explicit_euler" or "verlet" from the next step on."""
        self._set("set_integrator", integrator=integrator)

    @property
    def max_refinement(self) -> int:
        """The deepest level to which an island may be refined."""
        return int(self._summary("max_refinement"))

    def set_max_refinement(self, max_refinement: int) -> None:
        """From the next step on. It wakes no body."""
        self._set("set_max_refinement", max_refinement=max_refinement)

    @property
    def accuracy(self) -> float:
        """As a share of a body's thickness."""
        return float(self._summary("accuracy"))

    def set_accuracy(self, accuracy: float) -> None:
        """From the next step on. It wakes no body."""
        self._set("set_accuracy", accuracy=accuracy)

    @property
    def length_scale(self) -> float:
        """In m."""
        return float(self._summary("length_scale"))

    @property
    def restitution_threshold(self) -> float | None:
        """In m/s, or None if it follows each pair's size."""
        return _unless_nan(self._summary("restitution_threshold"))

    @property
    def sleep(self) -> bool:
        """Whether bodies in equilibrium are left out of the step."""
        return bool(self._summary("sleep"))

    @property
    def split_impulse(self) -> SplitImpulse | None:
        """None if contacts are soft."""
        summary = self._run("summary")
        if "percent" not in summary:
            return None
        return SplitImpulse(summary["percent"].item(), _unless_nan(summary["slop"][0]))

    @property
    def threads(self) -> int:
        """How many a step uses."""
        return int(self._summary("threads"))

    @property
    def isa(self) -> str:
        """The instruction set in use."""
        return str(self._summary("isa"))

    @property
    def body_count(self) -> int:
        """Static ones too."""
        return int(self._summary("body_count"))

    @property
    def joint_count(self) -> int:
        """Those that have not broken."""
        return int(self._summary("joint_count"))

    def _summary(self, name: str) -> Any:
        return self._run("summary")[name][0]

    def state_hash(self) -> int:
        """A digest of every body's handle and state. The same calls give the same one, from C++ too."""
        return int(self._value("state_hash"))

    def set_aside(self) -> Handles:
        """The bodies whose state stopped being finite in the last step. Each is now static and touches nothing."""
        return self._run("set_aside")["body"]

    def profile(self) -> StepProfile:
        """Times and counts of the last step."""
        columns = self._run("profile")
        bodies_by_level = tuple(columns.pop("bodies_by_level").tolist())
        values = {name: rows.item() for name, rows in columns.items()}
        phases = {name.removeprefix("phase."): values.pop(name) for name in list(values) if name.startswith("phase.")}
        return StepProfile(phases=phases, bodies_by_level=bodies_by_level, **values)

    def snapshot(self) -> Snapshot:
        """Saves the world in memory. Geometry is shared, not copied."""
        return Snapshot(self._engine.snapshot(), self._contact_hook)

    def restore(self, snapshot: Snapshot) -> None:
        """Makes this world what the saved one was, handles and settings too. It keeps its own threads."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"snapshot: must come from World.snapshot, got {type(snapshot).__name__}")
        self._engine.restore(snapshot._saved)
        self._contact_hook = snapshot._contact_hook

    def save_checkpoint(self, path: Path, attachment: bytes = b"", *, characters: Character | None = None) -> None:
        """Writes the world, with any bytes of your own and any characters. After an `OSError` an old file stands."""
        batch = character_batch(Character([]) if characters is None else characters)
        self._engine.save(path_bytes(path), bytes(memoryview(attachment)), math.prod(batch.shape), batch.columns)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_engine": (self._engine.to_bytes(), self.threads)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        checkpoint, threads = state["_engine"]
        hook = for_engine(state.get("_contact_hook"))
        engine, *_ = _native.resume(checkpoint, False, single_columns({"threads": threads}), hook)
        vars(self).update(state, _engine=engine)


def step_worlds(worlds: Iterable[World], dt: float, *, steps: int = 1, substeps: int = 4, threads: int = 0) -> None:
    """Steps many worlds in parallel, with the same bits as `World.step`. Give each of them `threads=1`.

    The worlds are shared out among `threads`, or among all the cores for 0. A world that is listed twice is refused
    before any steps. If one fails, the others finish that step, and the call ends with the first one's exception. A
    note on it names all that failed.
    """
    engines = []
    for index, world in enumerate(worlds):
        if not isinstance(world, World):
            raise TypeError(f"worlds[{index}]: must be a scree.World, got {type(world).__name__}")
        engines.append(world._engine)
    dt, substeps = checked_step(dt, substeps)
    threads = whole_number("threads", threads, 0, 4096)
    failed: list[int] = []
    try:
        take_steps(steps, lambda most: _native.step_worlds(engines, most, dt, substeps, threads, failed))
    except Exception as error:
        if failed:
            error.add_note("The step failed in " + ", ".join(f"worlds[{index}]" for index in failed))
        raise


class _WorldAndAttachment(NamedTuple):
    world: World
    attachment: bytes


class Checkpoint(_WorldAndAttachment):
    """A world with the handles of the one that was saved, and the bytes that were saved beside it.

    It unpacks as those two. It also has the saved `characters`, as a batch with one axis.
    """

    characters: Character


def load_checkpoint(
    path: Path, *, threads: int = 0, isa: Isa = "auto", contact_hook: ContactHook | None = None,
) -> Checkpoint:
    """Opens what `World.save_checkpoint` wrote. Raises `OSError` if it is missing, and `Error` if it is damaged.

    If the world had a contact hook, it must be given again.
    """
    os.stat(path)
    caller = HookCaller(contact_hook) if contact_hook is not None else None
    execution = single_columns({"threads": threads, "isa": isa})
    engine, attachment, characters = _native.resume(path_bytes(path), True, execution, for_engine(caller))
    world = World._around(engine)
    world._contact_hook = caller
    checkpoint = Checkpoint(world, attachment)
    checkpoint.characters = saved_characters(characters)
    return checkpoint
