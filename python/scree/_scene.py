"""Scenes from files."""

import os
import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._columns import Calls, single_columns
from ._equipment import RegionMeasures, measures_from
from ._hook import for_engine
from ._kinds import Handles, Points
from ._world import Isa, Path, World, path_bytes, take_steps


class Tally(NamedTuple):
    """How many bodies an emitter has made or a sink has taken, and their mass in kg."""

    name: str
    bodies: int
    mass: float


class RegionReport(NamedTuple):
    """A region as it is now, with the kg/s through it along x, y and z in the last step, and the kg so far."""

    measures: RegionMeasures
    flow: Points
    passed: Points


class Scene(Calls):
    """A world with what its file said beside it: names, a timeline, emitters, sinks and regions. See `load_scene`."""

    __module__ = "scree"  # Pickles name the public place, which will not move.

    def __init__(self, engine: _native.Engine) -> None:
        self._engine = engine
        self._world = World._around(engine)

    def __getstate__(self) -> dict[str, Any]:
        engine = self._engine.scene_to_bytes(), self.world.threads
        return {**vars(self), "_engine": engine, "_world": self._world._contact_hook}

    def __setstate__(self, state: dict[str, Any]) -> None:
        saved, threads = state["_engine"]
        engine = _native.resume_scene(saved, single_columns({"threads": threads}), for_engine(state["_world"]))
        vars(self).update(state, _engine=engine, _world=World._around(engine))
        self._world._contact_hook = state["_world"]

    def __repr__(self) -> str:
        return f"<scree.Scene: body_count={self.world.body_count}, steps_done={self.steps_done}>"

    @property
    def world(self) -> World:
        """To read, query and edit. Its own `step` and `restore` leave out all that the scene does beside it."""
        return self._world

    def step(self, *, steps: int = 1) -> None:
        """Runs the timeline, the emitters, the world and the sinks, as `scree run` does. It may pass the last step."""
        take_steps(steps, self._engine.step_scene)

    def run(self) -> None:
        """Takes the steps that are left."""
        self.step(steps=self.steps_left)

    def save(self, path: Path) -> None:
        """Writes what `scree run --save` does, for it or `load_scene` to go on from."""
        self._engine.save_scene(path_bytes(path))

    @property
    def dt(self) -> float:
        """The length of a step, in s."""
        return float(self._map("scene.progress")["dt"])

    @property
    def substeps(self) -> int:
        """In each step."""
        return int(self._map("scene.progress")["substeps"])

    @property
    def time(self) -> float:
        """In s since the original start, across resumes."""
        return float(self._map("scene.progress")["time"])

    @property
    def steps_done(self) -> int:
        """Since the original start, across resumes."""
        return int(self._map("scene.progress")["steps_done"])

    @property
    def steps_left(self) -> int:
        """Of those that the file asks for."""
        return int(self._map("scene.progress")["steps_left"])

    def bodies(self) -> Handles:
        """The living bodies in order of creation, which is that of the rows that `scree run --state` writes."""
        return self._run("scene.bodies")["body"]

    def ids(self, body: ArrayLike) -> NDArray[np.int64]:
        """The `id` that the files of `scree run` give each body."""
        return self._value("scene.ids", body=body)

    def named_bodies(self) -> dict[str, int]:
        """The handle of each living body that has a name."""
        return self._named("scene.body_names")

    def joints(self) -> Handles:
        """The file's joints, in its order. Those that have broken are stale."""
        return self._run("scene.joints")["handle"]

    def named_joints(self) -> dict[str, int]:
        """The handle of each of those that has a name."""
        return self._named("scene.joints")

    def emitters(self) -> list[Tally]:
        """What each has made so far, in the file's order."""
        return self._tallies("scene.emitters")

    def sinks(self) -> list[Tally]:
        """What each has taken so far, in the file's order."""
        return self._tallies("scene.sinks")

    def regions(self) -> dict[str, RegionReport]:
        """The file's regions, by name."""
        found = self._run("scene.regions")
        names, flows, passed = found.pop("name"), found.pop("flow"), found.pop("passed")
        return {name: RegionReport(measures_from({key: rows[i] for key, rows in found.items()}), flows[i], passed[i])
                for i, name in enumerate(names)}

    def _named(self, call: str) -> dict[str, int]:
        found = self._run(call)
        return {name: handle for name, handle in zip(found["name"], found["handle"].tolist()) if name}

    def _tallies(self, call: str) -> list[Tally]:
        found = self._run(call)
        return [Tally(*row) for row in zip(found["name"], found["count"].tolist(), found["mass"].tolist())]


def load_scene(path: Path, *, threads: int = 0, isa: Isa = "auto") -> Scene:
    """Opens whatever `scree run` does: a JSON scene file, a glTF file or a saved run.

    Raises `OSError` if it is missing, and `Error`, naming the place, if it is bad. Its warnings go to `warnings.warn`.
    """
    os.stat(path)
    scene = Scene(_native.load_scene(path_bytes(path), single_columns({"threads": threads, "isa": isa})))
    for warning in scene._run("scene.warnings")["warning"]:
        warnings.warn(warning, stacklevel=2)
    return scene
