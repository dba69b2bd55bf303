"""Periodic boxes."""

import pickle

import numpy as np
import pytest

import scree


def test_a_sheared_box_wraps_bodies_and_gives_its_stress() -> None:
    world = scree.World(gravity=(0, 0, 0), threads=1)
    assert world.periodic_box is None and world.periodic_stress() is None
    world.set_periodic_box(scree.PeriodicBox((0, 0, 0), (4, 2, 1), shear_rate=0.5))
    balls = world.add_body(
        scree.Sphere(0.1), position=[(1, 1, 0.25), (3, 1, 0.25)], velocity=[(0, 0, 2), (0, 0, -2)], mass=3)
    world.step(0.25)
    np.testing.assert_allclose(world.position(balls)[:, 2], 0.75)
    box, stress = pickle.loads(pickle.dumps(world)).periodic_box, world.periodic_stress()
    assert box is not None and stress is not None
    assert (box.axes, box.flow_axis, box.shear_offset, box.max_strain_rate) == ("xyz", "x", 0.25, None)
    np.testing.assert_allclose(box.size, (4, 2, 1))
    np.testing.assert_allclose(stress.total, np.diag([0, 0, 3]), atol=1e-6)
    np.testing.assert_allclose(world.periodic_offset((0, 0, 0), [(0.25, 1.75, 0)]), [(0, -0.25, 0)])
    np.testing.assert_allclose(world.periodic_flow((0, 2, 0)), (0.5, 0, 0))
    before = world.state_hash()
    world.set_periodic_box(box)
    assert world.state_hash() == before
    world.set_periodic_box(None)
    assert world.periodic_box is None


def test_one_pressure_is_for_the_periodic_axes_that_are_not_strained() -> None:
    world = scree.World(threads=1)
    world.set_periodic_box(scree.PeriodicBox((0, 0, 0), (1, 1, 1), axes="xz", strain_rate=(0, 0, -1), pressure=5))
    assert world.periodic_box is not None
    np.testing.assert_array_equal(world.periodic_box.pressure, (5, 0, 0))


def test_a_bad_box_names_its_field() -> None:
    world = scree.World(threads=1)
    with pytest.raises(scree.Error, match="^axes"):
        world.set_periodic_box(scree.PeriodicBox((0, 0, 0), (1, 1, 1), axes="w"))
    with pytest.raises(scree.Error, match="^max"):
        world.set_periodic_box(scree.PeriodicBox((0, 0, 0), (1, 0, 1)))
