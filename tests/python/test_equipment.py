"""Trajectories, walls that hold a force, regions, and a scene's timeline."""

import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import scree


def test_a_body_follows_its_trajectory():
    space = scree.World(threads=1)
    body = space.add_body(scree.Sphere(0.1), motion="kinematic", position=(2, 0, 0))
    space.set_trajectory(body, axis=(0, 0, 1), point=(1, 0, 0), angular_speed=1, frequency=0.25, amplitude=(0, 0, 3))
    space.step(0.125, steps=8)
    assert_allclose(space.position(body), (1 + np.cos(1), np.sin(1), 3), atol=1e-9)
    space.set_trajectory(body, times=[0, 2], positions=[(0, 0, 0), (4, 0, 0)])
    space.step(0.125, steps=4)
    assert space.has_trajectory(body) and space.position(body)[0] == 1
    space.end_trajectory(body)
    assert not space.has_trajectory(body) and not space.velocity(body).any()
    with pytest.raises(scree.Error, match="positions: has 1 elements for 2 times"):
        space.set_trajectory(body, times=[0, 2], positions=[(0, 0, 0)])


def test_a_region_has_the_stress_of_a_held_force():
    space = scree.World(gravity=(0, 0, 0), threads=1)
    space.add_body(scree.Plane(), motion="static")
    cube, lid = space.add_body(scree.Box((0.5, 0.5, 0.5)), position=[(0, 0.5, 0), (0, 1.5, 0)])
    assert np.isnan(space.measure_regions((0, 0, 0), (1, 1, 1)).stress).all()
    space.set_reports(contacts=True)
    space.hold_force(lid, (0, -5000, 0), max_speed=0.1)
    space.step(1 / 60, steps=60)
    assert space.holds_force([cube, lid]).tolist() == [False, True]
    found = space.measure_regions([(-0.5, 0.1, -0.5), (0, 0.1, -0.5)], [(0.5, 0.9, 0.5), (1, 0.9, 0.5)])
    assert_allclose(found.solid_fraction, (1, 0.5), atol=1e-3)
    assert_allclose(found.coordination, 2)
    assert_allclose(found.stress[0], np.diag((0, 5000, 0)), atol=50)
    assert_allclose(space.mass_passed((-1, 2, -1), (1, 3, 1), [cube], [(0, 9, 0)], cylinder="y"), (0, -1000, 0), atol=1)


def test_a_scene_plays_its_timeline_across_a_pickle(tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps({
        "steps": 90, "timeline": [{"time": 0.5, "remove": "gate"}],
        "regions": [{"name": "below", "region": {"min": [-1, -2, -1], "max": [1, -1, 1]}}],
        "bodies": [{"name": "gate", "motion": "static", "shape": {"type": "plane"}},
                   {"shape": {"type": "sphere", "radius": 0.1}, "mass": 3, "position": [0, 0.1, 0]}]}))
    scene = scree.load_scene(tmp_path / "scene.json", threads=1)
    scene.step(steps=30)
    assert "gate" in scene.named_bodies()
    scene = pickle.loads(pickle.dumps(scene))
    scene.run()
    assert not scene.named_bodies()
    assert_allclose(scene.regions()["below"].passed, (0, -3, 0), atol=1e-6)
    assert scene.regions()["below"].measures.stress.shape == (3, 3)
