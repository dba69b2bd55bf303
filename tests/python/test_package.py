"""The package as it is installed: its types, its docstrings, its manual and its example."""

import ast
import doctest
import inspect
import pydoc
import re
import runpy
import sys
import typing
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

import scree


def public_names(things):
    return {name for name in things if not name.startswith("_")}


def test_it_ships_types_that_name_what_the_extension_has():
    folder = Path(scree.__file__).parent
    assert (folder / "py.typed").exists()
    stub = ast.parse((folder / "_native.pyi").read_text()).body
    declared = {node.name: node for node in stub if isinstance(node, (ast.ClassDef, ast.FunctionDef))}
    assert {*declared, "version"} == public_names(vars(scree._native))
    assert {method.name for method in declared["Engine"].body} == public_names(vars(scree._native.Engine))


def test_each_declared_field_is_an_argument():
    makers = (scree.World, scree.World.add_body, scree.World.add_joint, scree.Motor, scree.Spring, scree.Servo,
              scree.PoseDrive, scree.SplitImpulse)
    assert set(scree._native.declared_kinds()) <= {name for f in makers for name in inspect.signature(f).parameters}
    settable = inspect.signature(scree.World.set_properties).parameters
    assert {*inspect.signature(scree.BodyProperties).parameters} - {*settable} == {"particle"}


def test_everything_public_has_a_docstring_and_is_in_the_manual(root):
    assert public_names(vars(scree)) == set(scree.__all__)
    manual = (root / "docs/python.md").read_text()
    for owner in (scree, scree.World, scree.Scene):
        for name in public_names(dir(owner)):
            member = getattr(owner, name)
            assert member.__doc__ and not member.__doc__.startswith(name + "("), name
            assert inspect.isclass(member) or re.search(rf"\b{name}\b", manual), name
    assert doctest.testmod(scree).failed == 0


def test_help_shows_short_signatures():
    text = pydoc.render_doc(scree, renderer=pydoc.plaintext)
    assert "apply_force(self, body, force, point=None)\n" in text
    assert "bounds(self, body) -> 'Bounds'\n" in text
    assert "step_worlds(worlds, dt, *, steps=1, substeps=4, threads=0)\n" in text
    assert not re.findall(r"\w+: (?:numpy|Union|Optional|ArrayLike)\b", text)


def test_the_annotations_are_still_there_for_other_tools():
    assert typing.get_type_hints(scree.World.bounds) == {"body": ArrayLike, "return": scree.Bounds}


def test_the_manuals_examples_run_one_after_another(root, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_example_pours_a_heap_and_draws_it(root, tmp_path, monkeypatch, recwarn):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(sys, "argv", ["pour.py", "2000"])
    poured = runpy.run_path(str(root / "examples/pour.py"))
    assert len(poured["y"]) == 2000 and poured["y"].min() > 0.04
    assert 0.2 < poured["y"].max() < 1 and np.median(np.hypot(poured["x"], poured["z"])) < 2
    assert (tmp_path / "pile.png").read_bytes().startswith(b"\x89PNG")
