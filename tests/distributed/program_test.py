"""Runs scree-mpi beside scree, as a user's script would. The arguments are mpiexec and the two programs."""
import csv
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

MPIEXEC, SCREE_MPI, SCREE = (sys.argv.pop(1) for _ in range(3))
HERE = Path(__file__).resolve().parent
BALL = {"type": "sphere", "radius": 0.2}
FLOOR = {"name": "floor", "motion": "static", "shape": {"type": "plane"}}
FILLS = {"bodies": [FLOOR], "steps": 60, "fill": [
    {"name": "ball", "count": 2500, "seed": 1, "region": {"min": [-6, 0, -6], "max": [6, 4, 6]}, "shape": BALL},
    {"count": 200, "seed": 2, "region": {"min": [-6, 3, -6], "max": [6, 7, 6]},
     "shape": {"type": "box", "half_extents": [0.2, 0.3, 0.2]}}]}
RAIN = {"bodies": [FLOOR], "steps": 120,
        "emitters": [{"name": "drop", "rate": 100, "stop": 1, "shape": BALL, "mass": 2, "velocity": [0, -8, 0],
                      "region": {"min": [-20, 2, -1], "max": [20, 4, 1]}}],
        "sinks": [{"name": "drain", "region": {"min": [0, -1, -9], "max": [99, 1, 9]}}]}


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name)
        for name, scene in [("fills", FILLS), ("rain", RAIN)]:
            (self.root / f"{name}.json").write_text(json.dumps(scene))

    def run_on(self, ranks, arguments, status=0):
        """0 ranks means scree itself. Returns what the program says on standard error."""
        program = [MPIEXEC, "-n", str(ranks), SCREE_MPI] if ranks else [SCREE]
        done = subprocess.run([*program, "run", "--threads", "1", *arguments.split()], cwd=self.root,
                              capture_output=True, text=True, timeout=200, stdin=subprocess.DEVNULL)
        self.assertEqual(done.returncode, status, done.stderr)
        return [line for line in done.stderr.splitlines() if line.startswith("scree: ")]

    def text(self, name):
        return (self.root / name).read_text()

    def rows(self, name):
        with open(self.root / name, newline="") as file:
            return list(csv.DictReader(file))

    def test_start_is_that_of_one_process(self):
        for scene in ("fills.json", HERE.parent / "tools/data/snapshot_1.json"):
            self.run_on(0, f"{scene} --steps 0 --state one.csv --stats one.json")
            self.run_on(3, f"{scene} --steps 0 --state many.csv --stats many.json")
            self.assertEqual(self.text("many.csv"), self.text("one.csv"))
            one, many = (json.loads(self.text(name)) for name in ("one.json", "many.json"))
            self.assertEqual((many["ranks"], many["bodies"], many["length_scale"]),
                             (3, one["bodies"], one["length_scale"]))

    def test_equipment_and_regions_are_those_of_one_process_across_a_resume(self):
        plate = {"type": "box", "half_extents": [3, 0.1, 3]}
        (self.root / "rig.json").write_text(json.dumps({
            "steps": 180,
            "bodies": [{"name": "tray", "motion": "kinematic", "shape": plate, "position": [0, -2, 0]},
                       {"name": "gate", "motion": "static", "shape": plate, "position": [0, -0.1, 0]},
                       {"name": "wheel", "shape": BALL, "position": [9, 0, 0]}],
            "joints": [{"type": "hinge", "bodies": [None, "wheel"], "anchor": [9, 0, 0], "axis": [0, 1, 0]}],
            "fill": [{"count": 72, "mass": 1, "shape": {"type": "box", "half_extents": [0.2, 0.2, 0.2]},
                      "region": {"min": [-1.23, 0, -1.23], "max": [1.23, 0.82, 1.23]}}],
            "regions": [{"name": "gap", "region": {"min": [-3, -0.7, -3], "max": [3, -0.5, 3]}},
                        {"name": "bed", "region": {"min": [-3, -3, -3], "max": [3, 0, 3]}}],
            "timeline": [{"time": 0.2, "remove": "gate"},
                         {"time": 0.5, "joint": 0, "motor": {"velocity": 2, "max_force": 99}},
                         {"time": 1, "body": "tray", "trajectory": {"frequency": 20, "amplitude": [0, 1e-4, 0]}},
                         {"time": 1.2, "add": {"name": "lid", "shape": plate, "position": [0, -0.9, 0],
                                               "hold_force": {"force": [0, -500, 0], "max_speed": 0.5}}}]}))
        self.run_on(0, "rig.json --log one.csv --every 30 --table one_table.csv")
        self.run_on(2, "rig.json --steps 80 --log many.csv --every 30 --save rig.snap")
        self.run_on(3, "rig.snap --steps 100 --log many.csv --append --every 30 --table many_table.csv")
        one, many = self.rows("one.csv"), [row for row in self.rows("many.csv") if row["step"] != "80"]
        self.assertEqual(list(one[0]), list(many[0]))
        for rows in (one, many):
            self.assertAlmostEqual(sum(float(row["gap.flow_y"]) for row in rows) / 2, -72, delta=0.01)
            self.assertAlmostEqual(float(rows[-1]["lid.fy"]), 500, delta=5)
            self.assertAlmostEqual(float(rows[-1]["tray.fy"]), -500 - 72 * 9.81, delta=12)
        for column in ("bed.solid_fraction", "bed.syy", "bed.coordination"):
            self.assertAlmostEqual(float(many[-1][column]) / float(one[-1][column]), 1, delta=0.1)
        tables = [self.rows(f"{name}_table.csv")[-73:] for name in ("one", "many")]
        self.assertEqual(*([(row["id"], row["name"], row["mass"]) for row in table] for table in tables))
        self.assertAlmostEqual(float(tables[1][0]["wy"]), 2, delta=0.01)

    def test_run_repeats_and_its_outputs_agree(self):
        self.run_on(2, "fills.json --state a.csv")
        self.run_on(2, "fills.json --state b.csv --contacts contacts.csv --vtk out --every 60")
        self.run_on(2, "fills.json --log log.csv")
        end = [row for row in self.rows("b.csv") if row["step"] == "60"]
        self.assertEqual(end, self.rows("a.csv"))
        self.assertEqual([int(row["id"]) for row in end], list(range(2701)))
        log = self.rows("log.csv")[-1]
        contacts = [row for row in self.rows("contacts.csv") if row["step"] == "60"]
        self.assertEqual((int(log["bodies"]), int(log["contact_points"])), (2700, len(contacts)))
        pairs = [(int(row["id_a"]), int(row["id_b"])) for row in contacts]
        self.assertEqual(pairs, sorted(pairs))
        on_floor = sum(float(row["normal_force"]) for row in contacts if row["name_a"] == "floor")
        self.assertAlmostEqual(-float(log["floor.fy"]) / on_floor, 1, 3)

        pieces = [entry.attrib["file"] for entry in ElementTree.parse(self.root / "out/bodies.pvd").iter("DataSet")]
        self.assertEqual(pieces[2:], ["bodies_000060_0.vtp", "bodies_000060_1.vtp"])
        from vtkmodules.vtkIOXML import vtkXMLPolyDataReader
        positions = {}
        for piece in pieces[2:]:
            reader = vtkXMLPolyDataReader()
            reader.SetFileName(str(self.root / "out" / piece))
            reader.Update()
            points = reader.GetOutput()
            self.assertGreater(points.GetNumberOfPoints(), 1000)
            for i in range(points.GetNumberOfPoints()):
                positions[points.GetPointData().GetArray("id").GetValue(i)] = points.GetPoint(i)
        self.assertEqual(positions, {int(row["id"]): tuple(float(row[a]) for a in "xyz") for row in end[1:]})

    def test_emitters_and_sinks_go_on_across_a_checkpoint(self):
        self.run_on(0, "rain.json --state one.csv --stats one.json")
        self.run_on(2, "rain.json --steps 30 --save a.snap --log log.csv")
        self.run_on(3, "a.snap --steps 90 --state many.csv --stats many.json --log log.csv --append")
        one, many = (json.loads(self.text(name)) for name in ("one.json", "many.json"))
        self.assertEqual(many["emitters"], [{"name": "drop", "count": 100, "mass": 200}])
        self.assertEqual(many["sinks"], one["sinks"])
        self.assertGreater(many["sinks"][0]["count"], 30)
        self.assertEqual(*([(row["id"], row["name"]) for row in self.rows(name)] for name in ("one.csv", "many.csv")))
        self.assertEqual([int(row["step"]) for row in self.rows("log.csv")], list(range(121)))

    def test_snapshot_keeps_its_link_and_mode_and_outlives_a_failed_output(self):
        real, link = self.root / "real.snap", self.root / "a.snap"
        link.symlink_to(real.name)
        self.run_on(2, "rain.json --steps 1 --save a.snap")
        real.chmod(0o600)
        said = self.run_on(2, "fills.json --steps 2 --save a.snap --state /dev/full --log log.csv", status=1)
        self.assertEqual(said, ["scree: /dev/full: writing failed: No space left on device"])
        self.assertEqual((link.is_symlink(), real.stat().st_mode & 0o777), (True, 0o600))
        self.run_on(2, "a.snap --steps 1 --log log.csv --append")
        self.assertEqual([row["step"] for row in self.rows("log.csv")], ["0", "1", "2", "3"])

    def test_version_1_snapshot_opens_whole(self):
        # From: mpirun -n 2 scree-mpi run ../../tools/data/snapshot_1.json --steps 120 --save version_1.snap
        self.check_opens_whole("version_1.snap", 4, 0.01)

    def test_version_2_snapshot_opens_whole(self):
        # From the same, with --max-refinement 3 --accuracy 0.02
        self.check_opens_whole("version_2.snap", 3, 0.02)

    def check_opens_whole(self, name, max_refinement, accuracy):
        self.run_on(3, f"{HERE / 'data' / name} --steps 120 --state end.csv --stats end.json")
        stats = json.loads(self.text("end.json"))
        self.assertEqual((stats["max_refinement"], stats["accuracy"]), (max_refinement, accuracy))
        self.assertEqual((stats["last_step"], stats["substeps"], stats["emitters"][0]["count"]), (240, 3, 120))
        end = {row["name"]: [float(row[axis]) for axis in "xyz"] for row in self.rows("end.csv")}
        self.assertEqual(len(end), 7 + 120 - stats["sinks"][0]["count"])
        self.assertAlmostEqual(end["comet"][0], 6, 4)
        self.assertAlmostEqual(end["ram"][0], -4, 4)
        self.assertAlmostEqual((end["bob"][0] + 10) ** 2 + (end["bob"][1] - 3) ** 2, 1, 2)
        self.assertAlmostEqual(end['sleeper, "heavy"\né'][1], 0.5, 2)

    def test_levels_are_summed_over_the_ranks(self):
        def presses(pitch):
            cube = {"type": "box", "half_extents": [0.5, 0.5, 0.5]}
            bodies = [{"shape": cube, "mass": mass, "position": [pitch * i, y, 0]}
                      for i in range(8) for mass, y in [(1, 0.5), (300, 1.5)]]
            return json.dumps({"bodies": [FLOOR, *bodies], "steps": 20, "sleep": False})

        def last_row(flags):
            self.run_on(2, f"{flags} --log log.csv")
            row = self.rows("log.csv")[-1]
            return [int(row[f"level_{level}"]) for level in range(7)], int(row["islands_held_back"])

        (self.root / "apart.json").write_text(presses(20))
        self.assertEqual(last_row("apart.json --max-refinement 0"), ([16, 0, 0, 0, 0, 0, 0], 8))
        self.assertEqual(last_row("apart.json --max-refinement 1 --accuracy 0.02"), ([0, 16, 0, 0, 0, 0, 0], 0))
        # Side by side they are one island, which crosses the ranks.
        (self.root / "joined.json").write_text(presses(1))
        self.assertEqual(last_row("joined.json --max-refinement 1 --accuracy 0.02"), ([0, 16, 0, 0, 0, 0, 0], 0))

    def test_bad_input_ends_all_ranks_with_one_message(self):
        balls = [{"shape": BALL, "position": [i, 1, 0]} for i in range(9)]
        (self.root / "mass.json").write_text(json.dumps({"bodies": [*balls, {"shape": BALL, "mass": 1e-40}]}))
        (self.root / "bullet.json").write_text(json.dumps({"bodies": [*balls, {"shape": BALL, "bullet": True}]}))
        self.run_on(0, "rain.json --steps 1 --save one.snap")
        for arguments, cause in [("mass.json", "mass.json: bodies[9]."), ("bullet.json", "bodies[9].bullet"),
                                 ("rain.json --events e.csv", "--events: is not supported"),
                                 ("rain.json --state missing/s.csv", "missing/s.csv"),
                                 ("one.snap", "saved by a single process")]:
            said = self.run_on(2, arguments, status=2)
            self.assertEqual(len(said), 1, said)
            self.assertIn(cause, said[0])

    def test_a_refused_step_spares_the_run_before_it(self):
        shaking = {"time": 0.1, "body": 0, "trajectory": {"frequency": 2e4, "amplitude": [0, 1e-6, 0]}}
        balls = [{"shape": BALL, "position": [x, 0, 0]} for x in (-50, 50)]
        (self.root / "fast.json").write_text(json.dumps(
            {"steps": 10, "timeline": [shaking], "bodies": [{"motion": "kinematic", "shape": BALL}, *balls]}))
        said = self.run_on(2, "fast.json --save a.snap --log log.csv --state end.csv", status=2)
        self.assertEqual(len(said), 1, said)
        self.assertIn("fast.json: step 7: dt: is too long for a trajectory", said[0])
        self.assertEqual([row["step"] for row in self.rows("log.csv")], list("0123456"))
        self.assertEqual({row["step"] for row in self.rows("end.csv")}, {"6"})
        self.run_on(2, "a.snap --dt 0.001")

    def test_failure_in_mid_run_leaves_the_last_checkpoint(self):
        doomed = {"shape": BALL, "position": [50, 0, 0], "gravity_scale": 2e16}
        (self.root / "doom.json").write_text(json.dumps({"bodies": [{"shape": BALL}, doomed], "steps": 9000}))
        said = self.run_on(2, "doom.json --save a.snap --checkpoint-every 10 --state never.csv", status=1)
        self.assertEqual(len(said), 1, said)
        self.assertIn("body 1 is not finite", said[0])
        self.assertEqual({path.name for path in self.root.iterdir() if path.suffix != ".json"}, {"a.snap"})
        self.run_on(1, "a.snap --steps 0 --state kept.csv")
        self.assertEqual([int(row["step"]) % 10 for row in self.rows("kept.csv")], [0, 0])


if __name__ == "__main__":
    unittest.main()
