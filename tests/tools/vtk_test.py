"""Reads the output of `scree run --vtk` back with VTK itself. The first argument is the program."""
import csv
import json
import math
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

try:
    from vtkmodules.vtkFiltersCore import vtkMassProperties  # type: ignore
    from vtkmodules.vtkIOXML import vtkXMLPolyDataReader  # type: ignore
except ImportError:
    print(f"Skipped: {sys.executable} has no VTK. Install python3-vtk9, or run tools/setup --tests.")
    sys.exit(77)

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
ROOT_HALF = math.sqrt(0.5)
SCENE = {
    "steps": 120,
    "bodies": [
        {"name": "floor", "motion": "static", "shape": {"type": "plane"}},
        {"motion": "static", "shape": {"type": "box", "half_extents": [1, 2, 3]}, "position": [-9, 5, 0],
         "orientation": [0, 0, ROOT_HALF, ROOT_HALF]},
        {"motion": "kinematic", "shape": {"type": "box", "half_extents": [1, 1, 1]}, "position": [0, 9, 9],
         "velocity": [3, 0, 0]},
        {"shape": {"type": "box", "half_extents": [1, 0.5, 2]}, "position": [0, 0.5, 0], "mass": 10},
        {"shape": {"type": "sphere", "radius": 0.25}, "position": [0, 1.25, 0], "mass": 2},
        {"shape": {"type": "hull", "points": [[0, 0, 0], [2, 0, 0], [0, 4, 0], [0, 0, 6]]}, "position": [1e6, 99, 0],
         "orientation": [0, 0, ROOT_HALF, ROOT_HALF], "gravity_scale": 0},
        {"particle": True, "mass": 1, "position": [0, 50, 0], "velocity": [1, 0, 0]},
    ],
}


def values(arrays: Any, name: str) -> list[tuple[float, ...]]:
    array = arrays.GetArray(name)
    return [array.GetTuple(i) for i in range(array.GetNumberOfTuples())]


class VtkTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name)
        (self.root / "scene.json").write_text(json.dumps(SCENE))

    def run_scree(self, arguments: str, status: int = 0, most_bytes: int = resource.RLIM_INFINITY) -> None:
        done = subprocess.run([PROGRAM, "run", *arguments.split()], cwd=self.root, capture_output=True, text=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)))
        self.assertEqual(done.returncode, status, done.stderr)

    def series(self, name: str, folder: str = "out") -> list[tuple[float, Path]]:
        entries = ElementTree.parse(self.root / folder / f"{name}.pvd").findall("Collection/DataSet")
        return [(float(entry.attrib["timestep"]), self.root / folder / entry.attrib["file"]) for entry in entries]

    def frame(self, name: str, index: int = -1) -> Any:
        reader = vtkXMLPolyDataReader()
        complaints = []
        for event in ("ErrorEvent", "WarningEvent"):
            reader.AddObserver(event, lambda _, kind: complaints.append(kind))
        reader.SetFileName(str(self.series(name)[index][1]))
        reader.Update()
        self.assertEqual(complaints, [])
        return reader.GetOutput()

    def contents(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in (self.root / "out").iterdir()}

    def assert_near(self, found: Any, expected: list[float], tolerance: float = 1e-5) -> None:
        self.assertLess(math.dist(found, expected), tolerance, found)

    def test_bodies_have_the_states_of_the_state_file(self) -> None:
        self.run_scree("scene.json --vtk out --state s.csv --every 50")
        self.assert_near([time for time, _ in self.series("bodies")], [0, 50 / 60, 100 / 60, 2])
        with open(self.root / "s.csv") as table:
            rows = {(row["step"], int(row["id"])): row for row in csv.DictReader(table)}
        for index, step in enumerate(["0", "50", "100", "120"]):
            bodies = self.frame("bodies", index)
            self.assertEqual(values(bodies.GetPointData(), "id"), [(3,), (4,), (5,), (6,)])
            self.assertEqual(bodies.GetNumberOfVerts(), 4)
            for i in range(4):
                row = rows[step, 3 + i]
                self.assertEqual(bodies.GetPoint(i), tuple(float(row[axis]) for axis in "xyz"))
                for name, prefix, axes in [("velocity", "v", "xyz"), ("angular_velocity", "w", "xyz"),
                                           ("orientation", "q", "wxyz")]:
                    self.assert_near(values(bodies.GetPointData(), name)[i], [float(row[prefix + a]) for a in axes])

    def test_arrays_place_a_glyph_on_its_body(self) -> None:
        self.run_scree("scene.json --vtk out --steps 0")
        bodies = self.frame("bodies")
        arrays = bodies.GetPointData()
        self.assertEqual(values(arrays, "kind"), [(2,), (0,), (6,), (0,)])
        self.assertEqual(values(arrays, "radius"), [(2,), (0.25,), (3,), (0,)])
        self.assertEqual(values(arrays, "size"), [(2, 1, 4), (0.5, 0.5, 0.5), (2, 4, 6), (0, 0, 0)])
        self.assert_near(values(arrays, "offset")[2], [-2, 1, 3])
        self.assertEqual(self.frame("contacts").GetNumberOfLines(), 0)

    def test_contacts_carry_the_weight_above_them(self) -> None:
        self.run_scree("scene.json --vtk out --every 120")
        contacts = self.frame("contacts")
        cells = contacts.GetCellData()
        self.assertEqual(contacts.GetNumberOfLines(), 2)
        self.assertEqual(list(zip(values(cells, "id_a"), values(cells, "id_b"))), [((0,), (3,)), ((3,), (4,))])
        for line, (mass, low, high) in enumerate([(12, 0, 0.5), (2, 0.5, 1.25)]):
            self.assert_near(values(cells, "force")[line], [0, mass * 9.81, 0], 0.2)
            self.assert_near(values(cells, "normal_force")[line], [mass * 9.81], 0.2)
            ends = contacts.GetCell(line).GetPoints()
            self.assert_near(ends.GetPoint(0) + ends.GetPoint(1), [0, low, 0, 0, high, 0], 0.02)
        self.assert_near(values(self.frame("bodies").GetPointData(), "force")[0], [0, 98.1, 0], 0.2)

    def test_scenery_is_written_once_and_kinematic_bodies_as_they_move(self) -> None:
        self.run_scree("scene.json --vtk out --every 60")
        self.assertEqual([file.name for _, file in self.series("scenery")], ["scenery_000000.vtp"] * 3)
        scenery = self.frame("scenery")
        corners = [scenery.GetCell(i).GetPoints().GetPoint(k) for i in range(scenery.GetNumberOfPolys())
                   if values(scenery.GetCellData(), "id")[i] == (1,) for k in range(3)]
        self.assert_near([f(axis) for axis in zip(*corners) for f in (min, max)], [-11, -7, 4, 6, -3, 3])
        ram = self.frame("kinematic")
        self.assert_near(ram.GetBounds(), [5, 7, 8, 10, 8, 10], 1e-3)
        measure = vtkMassProperties()
        measure.SetInputData(ram)
        self.assertAlmostEqual(measure.GetVolume(), 8, 4)

    def test_resumed_run_carries_the_series_on(self) -> None:
        self.run_scree("scene.json --vtk whole --every 20")
        self.run_scree("scene.json --steps 40 --save a.snap")
        self.run_scree("scene.json --vtk out --every 20 --steps 70 --save b.snap --checkpoint-every 30")
        self.run_scree("a.snap --vtk out --every 20 --steps 80")
        for name in ("bodies", "contacts", "scenery", "kinematic"):
            self.assertEqual([(time, file.read_bytes()) for time, file in self.series(name)],
                             [(time, file.read_bytes()) for time, file in self.series(name, "whole")])
        self.assertNotIn("bodies_000070.vtp", self.contents())

    def test_only_a_run_that_succeeds_replaces_the_series(self) -> None:
        self.run_scree("scene.json --vtk out --steps 3")
        (self.root / "out/bodies_mine.vtp").write_text("kept")
        before = self.contents()
        self.run_scree("scene.json --vtk out --dt 0.01", status=1, most_bytes=4096)
        self.assertEqual(self.contents(), before)
        self.run_scree("scene.json --vtk out --steps 1")
        self.assertEqual(sorted(name for name in self.contents() if name.startswith("bodies")),
                         ["bodies.pvd", "bodies_000000.vtp", "bodies_000001.vtp", "bodies_mine.vtp"])


if __name__ == "__main__":
    unittest.main()
