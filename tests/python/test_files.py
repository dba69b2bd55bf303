"""Scenes, snapshots and checkpoints. `scree run` is the reference."""

import copy
import csv
import json
import os
import pickle
import subprocess

import numpy as np
import pytest

import scree

HOPPER = {
    "version": 1, "steps": 90,
    "bodies": [{"name": "wheel", "shape": {"type": "box", "half_extents": [1, 0.1, 1]}, "position": [20, 5, 0]}],
    "joints": [{"type": "hinge", "name": "axle", "bodies": [None, "wheel"], "anchor": [20, 5, 0], "axis": [0, 1, 0]}],
    "emitters": [{"name": "tap", "shape": {"type": "sphere", "radius": 0.1}, "mass": 2, "rate": 40,
                  "region": {"min": [-2, 2, -2], "max": [2, 3, 2]}}],
    "sinks": [{"name": "drain", "region": {"min": [-5, -5, -5], "max": [5, 0, 5]}}],
}


@pytest.fixture
def hopper(tmp_path):
    path = tmp_path / "trémie.json"
    path.write_text(json.dumps(HOPPER))
    return path


@pytest.fixture
def run(tmp_path):
    """Gives the rows that the program writes for a scene."""
    def rows_of(*arguments):
        state = tmp_path / "state.csv"
        subprocess.run([os.environ["SCREE_PROGRAM"], "run", *arguments, "--quiet", "--state", state], check=True)
        return [(int(row["id"]), row["name"], [float(row[axis]) for axis in "xyz"])
                for row in csv.DictReader(state.read_text().splitlines())]
    return rows_of


def rows_of(scene):
    names = {handle: name for name, handle in scene.named_bodies().items()}
    bodies = scene.bodies()
    return list(zip(scene.ids(bodies), (names.get(body, "") for body in bodies), scene.world.position(bodies).tolist()))


def test_a_scene_ends_on_the_programs_bits(root, run):
    path = root / "tests/tools/data/version_1.json"
    scene = scree.load_scene(path, threads=1)
    scene.step(steps=10)
    assert (scene.steps_done, scene.steps_left, scene.substeps) == (10, 150, 3)
    assert (scene.dt, scene.time) == pytest.approx((0.0125, 0.125))
    scene.run()
    assert rows_of(scene) == run(path)
    assert scene.world.contains_joint(scene.joints()).tolist() == [True] * 5 + [False]


@pytest.mark.parametrize("duplicate", [lambda scene: pickle.loads(pickle.dumps(scene)), copy.copy, copy.deepcopy])
def test_a_pickled_scene_goes_on_as_the_original_does(hopper, duplicate):
    scene = scree.load_scene(hopper, threads=1)
    scene.step(steps=40)
    scene.world.add_body(scree.Sphere(), position=(40, 0, 0))
    other = duplicate(scene)
    assert (other.steps_done, other.world.threads, other.named_joints()) == (40, 1, scene.named_joints())
    scene.run()
    other.run()
    assert (rows_of(other), other.sinks(), other.time) == (rows_of(scene), scene.sinks(), scene.time)


def test_a_pickled_snapshot_restores_the_same_world(world):
    world.add_body(scree.Box(), position=[(0, 1, 0), (0.3, 2.5, 0)])
    world.step(1 / 60, steps=30)
    other = scree.World()
    other.restore(pickle.loads(pickle.dumps(world.snapshot())))
    for each in (world, other):
        each.step(1 / 60, steps=30)
    assert other.state_hash() == world.state_hash()


def test_python_and_the_program_resume_each_others_runs(hopper, run, tmp_path):
    wanted = run(hopper)
    scene = scree.load_scene(str(hopper))
    scene.step(steps=50)
    scene.save(tmp_path / "python.snap")
    assert run(tmp_path / "python.snap") == wanted

    run(hopper, "--steps", "50", "--save", tmp_path / "program.snap")
    resumed = scree.load_scene(tmp_path / "program.snap")
    resumed.step(steps=40)
    assert rows_of(resumed) == wanted


def test_a_scene_can_be_edited_and_counts_what_comes_and_goes(hopper):
    scene = scree.load_scene(hopper)
    scene.world.set_joint_motor(scene.named_joints()["axle"], scree.Motor(2, 1e6))
    strays = scene.world.add_body(scree.Sphere(), position=[(4, 1, 4), (-4, 1, 4)], mass=100)
    scene.world.remove_body(strays[0])
    scene.run()
    assert scene.world.angular_velocity(scene.named_bodies()["wheel"])[1] == pytest.approx(2, rel=1e-3)
    (tap,), (drain,) = scene.emitters(), scene.sinks()
    assert (tap.name, drain.name) == ("tap", "drain") and tap.bodies == pytest.approx(60, abs=1)
    assert (tap.mass, drain.mass) == (2 * tap.bodies, 100 + 2 * (drain.bodies - 1))
    assert 2 + tap.bodies - drain.bodies == scene.world.body_count and drain.bodies > 20


def test_bad_files_are_named(tmp_path):
    path = tmp_path / "scene.json"
    for load in (scree.load_scene, scree.load_checkpoint):
        with pytest.raises(FileNotFoundError, match="scene.json"):
            load(path)
    path.write_text('{"version": 1, "bodies": [{"shape": {"type": "sphere", "radius": -1}}]}')
    with pytest.raises(scree.Error, match=r"scene.json.*bodies\[0\].shape.radius"):
        scree.load_scene(path)
    path = tmp_path / os.fsdecode(b"not utf-8 \xe9")
    path.write_bytes(b'{"\xff')
    for load in (scree.load_scene, scree.load_checkpoint):
        with pytest.raises(scree.Error, match="not utf-8"):
            load(path)


def test_a_scenes_warnings_are_pythons(tmp_path):
    (tmp_path / "t.csv").write_text("x,y,z,radius,flavour\n0,0,0,1,2\n")
    (tmp_path / "scene.json").write_text(json.dumps({"version": 1, "tables": [{"file": "t.csv"}]}))
    with pytest.warns(UserWarning, match="flavour"):
        scree.load_scene(tmp_path / "scene.json")


def through_a_snapshot(world, _):
    snapshot, other = world.snapshot(), scree.World(threads=1)
    other.restore(snapshot)
    return other


def through_a_checkpoint(world, folder):
    world.save_checkpoint(folder / "world.snap", b"\0\xff mine")
    other, attachment = scree.load_checkpoint(folder / "world.snap", threads=3)
    assert (attachment, other.threads) == (b"\0\xff mine", 3)
    return other


@pytest.mark.parametrize("duplicate", [
    through_a_snapshot, through_a_checkpoint, lambda world, _: pickle.loads(pickle.dumps(world)),
    lambda world, _: copy.copy(world), lambda world, _: copy.deepcopy(world)])
def test_a_saved_world_has_the_same_future(world, tmp_path, duplicate):
    random = np.random.default_rng(8)
    crates = world.add_body(scree.Box(), position=1.5 * np.mgrid[:4, 1:5, :4].T, velocity=random.normal(size=(4, 4, 3)))
    world.step(1 / 60, steps=40)
    other = duplicate(world, tmp_path)
    for each in (world, other):
        assert each.contains(crates).all()
        each.remove_body(crates[0, 0])
        each.step(1 / 60, steps=40)
    assert other.state_hash() == world.state_hash()


def test_a_checkpoint_that_cannot_be_written_is_an_os_error(world, tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        world.save_checkpoint(tmp_path / "nowhere/world.snap")
