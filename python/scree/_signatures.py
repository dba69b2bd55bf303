"""Keeps the signatures that `help` shows short."""

import inspect
from collections.abc import Iterable
from typing import Any


def shorten_signatures(public: Iterable[object]) -> None:
    """Hides the argument types of these functions, and of the methods of these classes, from `inspect.signature`.

    Written out, each `ArrayLike` takes hundreds of characters. Type checkers and `typing.get_type_hints` read the
    annotations themselves, so they still see every type.
    """
    for thing in public:
        members = [member for _, member in inspect.getmembers(thing)] if inspect.isclass(thing) else [thing]
        for member in members:
            # An inherited method may be done already, or be the standard library's and have no annotations.
            if inspect.isfunction(member) and member.__annotations__ and not hasattr(member, "__signature__"):
                _shorten(member)


def _shorten(function: Any) -> None:
    """A result that is one of the package's classes keeps its name, which tells the reader where to look next."""
    signature = inspect.signature(function)
    result = function.__annotations__.get("return")
    is_ours = inspect.isclass(result) and result.__module__.partition(".")[0] == __package__
    function.__signature__ = signature.replace(
        parameters=[parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()],
        return_annotation=result.__name__ if is_ours else signature.empty)
