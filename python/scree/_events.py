"""What happened in the last step. A handle here is stale if its body has since been removed."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from ._columns import Batch, Calls, Table, single_columns
from ._kinds import Floats, Handles, Points, Words


@dataclass(frozen=True, eq=False)
class Load:
    """A force in N and a torque in N·m, in world axes: means over a step."""

    force: Floats
    torque: Floats


@dataclass(frozen=True, eq=False)
class ContactPoints(Table):
    """The points at which bodies touch. Normals go from a to b. Forces act on b, and are means over the step.

    `local_a` and `local_b` are the points in the frames of the shapes, and the separation is negative in overlap.
    """

    a: Handles
    b: Handles
    point_a: Points
    point_b: Points
    local_a: Floats
    local_b: Floats
    normal: Floats
    separation: Floats
    normal_force: Floats
    friction_force: Floats
    friction_torque: Floats
    material_a: Words
    material_b: Words
    child_a: Words
    child_b: Words


@dataclass(frozen=True, eq=False)
class HitEvents(Table):
    """The fastest impact of each pair in one step. The speed is that of the approach along the normal, from a to b."""

    a: Handles
    b: Handles
    point: Points
    normal: Floats
    speed: Floats
    child_a: Words
    child_b: Words


@dataclass(frozen=True, eq=False)
class ContactEvents:
    """The pairs of bodies that began and ceased to touch, as (n, 2) arrays, and the impacts. Sleep ends nothing."""

    began: Handles
    ended: Handles
    hits: HitEvents


@dataclass(frozen=True, eq=False)
class SensorEvents:
    """Two (n, 2) arrays, with a sensor and its visitor in each row.

    A body that passes right through in one step enters in that step, and leaves in the next.
    """

    entered: Handles
    left: Handles


@dataclass(frozen=True, eq=False)
class EventChildren:
    """For each body in `began` and `ended`, or in `entered` and `left`, the child with which the pair began."""

    began: Words
    ended: Words


@dataclass(frozen=True, eq=False)
class BodyEvents:
    """The bodies that moved, fell asleep and woke."""

    moved: Handles
    slept: Handles
    woken: Handles


@dataclass(frozen=True)
class Reports:
    """What steps record, as `World.set_reports` takes it."""

    contacts: bool
    bodies: bool
    hit_speed: float | None = None


class EventCalls(Calls):
    def set_reports(
        self, *, contacts: bool | None = None, bodies: bool | None = None, hit_speed: float | None = None,
    ) -> None:
        """Switches what steps record, and keeps what is not given. Each costs time, and so is off until asked for.

        `contacts` is for `contact_points`, `contact_load` and `contact_events`, and `bodies` for `body_events`.
        Impacts slower than `hit_speed` are not hits. At first it follows each pair's size: 1 m/s for bodies of 1 m.
        """
        self._set("set_reports", contacts=contacts, bodies=bodies, hit_speed=hit_speed)

    def reports(self) -> Reports:
        """What `set_reports` has switched on."""
        return Reports(**{name: rows.item() for name, rows in self._run("reports").items()})

    def contact_points(self, body: ArrayLike | None = None) -> ContactPoints:
        """All of them, or those of one body. Sleeping bodies keep the contacts that they fell asleep with."""
        return ContactPoints(**Batch({}).beside(single_columns({"body": body})).run(self._engine, "contact_points"))

    def contact_load(self, body: ArrayLike) -> Load:
        """The sum over the contacts of a body of any kind. The torque is about its centre of mass."""
        return Load(**self._map("contact_load", body=body))

    def contact_events(self) -> ContactEvents:
        """Of the last step."""
        events = self._run("contact_events")
        began, ended = events.pop("began"), events.pop("ended")
        return ContactEvents(began.reshape(-1, 2), ended.reshape(-1, 2), HitEvents(**events))

    def sensor_events(self) -> SensorEvents:
        """Of the last step. They need no switch."""
        return SensorEvents(**{name: pairs.reshape(-1, 2) for name, pairs in self._run("sensor_events").items()})

    def contact_event_children(self) -> EventChildren:
        """The children of compounds that pressed hardest as each pair of `contact_events` began."""
        return self._event_children("contact_event_children")

    def sensor_event_children(self) -> EventChildren:
        """The children of compounds that met first in each visit of `sensor_events`."""
        return self._event_children("sensor_event_children")

    def _event_children(self, call: str) -> EventChildren:
        return EventChildren(**{name: pairs.reshape(-1, 2) for name, pairs in self._run(call).items()})

    def body_events(self) -> BodyEvents:
        """Of the last step."""
        return BodyEvents(**self._run("body_events"))
