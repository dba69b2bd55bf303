"""A function that drops or changes contacts before they act."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._columns import As, Batch, Calls
from ._kinds import KINDS, Array, Flags, Floats, Handles, Points, Words

_ANSWERS = ("friction", "restitution", "rolling_friction", "surface_velocity", "enabled")


@dataclass(eq=False, slots=True)
class PendingContacts:
    """Contacts that are about to act, a row for each. The hook may change or replace the last five arrays.

    `a` is the hooked body, and the normal goes from it to `b`. The point is on b, the separation is negative in
    overlap, and the velocity is b's relative to a's there. Friction acts as if a's surface slid at `surface_velocity`.
    """

    a: Handles
    b: Handles
    user_data_a: NDArray[np.uint64]
    user_data_b: NDArray[np.uint64]
    child_a: Words
    child_b: Words
    material_a: Words
    material_b: Words
    point: Points
    normal: Floats
    separation: Floats
    velocity: Floats
    friction: Floats
    restitution: Floats
    rolling_friction: Floats
    surface_velocity: Floats
    enabled: Flags

    def __len__(self) -> int:
        return len(self.a)


ContactHook = Callable[[PendingContacts], object]


class HookCaller:
    """What the engine calls. Its reference is weak, so whatever holds a world's state must hold this too."""

    def __init__(self, hook: ContactHook) -> None:
        if not callable(hook):
            raise TypeError(f"contact_hook: must be callable, got {type(hook).__name__}")
        self._hook = hook

    def __call__(self, columns: list[tuple[str, str, bytearray]]) -> dict[str, Array]:
        arrays = {name: KINDS[kind].decode(data) for name, kind, data in columns}
        for name, array in arrays.items():
            array.flags.writeable = name in _ANSWERS
        contacts = PendingContacts(**arrays)
        self._hook(contacts)
        answers = {name: getattr(contacts, name) for name in _ANSWERS}
        return Batch({"contacts": As("body", arrays["a"]), **answers}, lead="contacts").columns


def for_engine(caller: HookCaller | None) -> object:
    return weakref.ref(caller) if caller is not None else None


class HookCalls(Calls):
    _contact_hook: HookCaller | None = None

    def set_contact_hook(self, hook: ContactHook | None) -> None:
        """Has each step call `hook` with the `PendingContacts` of the bodies that are `hooked`. None removes it.

        It is called on any of the world's threads, often several times a step, and cannot call a world. Each row's
        result should depend only on that row. What it raises comes out of the step. Wakes the hooked bodies.
        """
        caller = HookCaller(hook) if hook is not None else None
        self._engine.set_contact_hook(for_engine(caller))
        self._contact_hook = caller
