"""Shapes and bodies, against closed forms."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import scree

CORNERS = np.mgrid[:2, :2, :2].reshape(3, -1).T - 0.5


@pytest.mark.parametrize("shape, volume", [
    (scree.Sphere(2), 32 / 3 * math.pi),
    (scree.Box((1, 2, 3)), 48),
    (scree.Capsule(1, 2), (4 + 4 / 3) * math.pi),
    (scree.Cylinder(2, 3), 24 * math.pi),
    (scree.Cone(2, 3), 8 * math.pi),
    (scree.Ellipsoid((1, 2, 3)), 8 * math.pi),
    (scree.Hull(CORNERS * 2), 8),
])
def test_a_shape_has_its_volume(space, shape, volume):
    assert space.shape_properties(space.add_shape(shape)).volume == pytest.approx(volume, rel=1e-5)


def test_a_compound_has_the_inertia_of_its_parts(space):
    ball = space.add_shape(scree.Sphere(0.5))
    arm = np.array([1.0, 2, 3])
    found = space.shape_properties(space.add_shape(scree.Compound(ball, [1 + arm, 1 - arm])))
    assert_allclose(found.centroid, (1, 1, 1), atol=1e-6)
    assert_allclose(found.unit_inertia, (0.1 + arm @ arm) * np.eye(3) - np.outer(arm, arm), atol=1e-4)


def test_a_mesh_may_be_a_child_and_overlaps_weigh_once(space):
    corner = space.add_shape(scree.Mesh([[0, 0, 0], *np.eye(3)], [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]))
    found = space.shape_properties(space.add_shape(scree.Compound(corner, [(0, 0, 0), (0.5, 0, 0)])))
    assert_allclose(found.volume, (2 - 0.5**3) / 6, rtol=0.01)


def test_spheres_of_many_sizes_come_from_one_call(space):
    radii = np.linspace(0.1, 1, 12).reshape(3, 4)
    balls = space.add_body(scree.Sphere(radii), density=3)
    assert balls.shape == (3, 4)
    assert_allclose(space.mass(balls), 4 * math.pi * radii**3, rtol=1e-5)


def test_meshes_and_height_fields_have_their_heights_and_materials(space):
    materials = [scree.Material(id=7), scree.Material(id=9)]
    space.add_body(scree.Mesh([(0, 1, 0), (1, 1, 0), (0, 1, 1), (1, 1, 1)], [(0, 1, 2), (1, 3, 2)],
                              materials=materials, triangle_materials=[1, 0]), motion="static")
    hits = space.cast_ray([(0.2, 5, 0.2), (0.8, 5, 0.8)], (0, -1, 0))
    assert (hits.part.tolist(), hits.material.tolist(), hits.distance.tolist()) == ([0, 1], [9, 7], [4, 4])

    z, x = np.meshgrid([-3, 0, 3], [-3, -1, 1, 3], indexing="ij")
    space.add_body(scree.HeightField(np.asfortranarray(x / 2 + z / 4), 2, 3), motion="static", position=(100, 0, 0))
    assert space.cast_ray((102, 9, -1), (0, -1, 0)).point[1] == pytest.approx(0.75, abs=1e-5)


def test_heights_are_edited_and_read_back_by_row_and_column(space):
    expected = np.zeros((5, 7), np.float32)
    field = space.add_shape(scree.HeightField(expected))
    space.add_body(field, motion="static")
    expected[1:3, 4:7] = [[-2, -2, np.nan], [-2, -2, 8]]
    space.set_heights(field, expected[1:3, 4:7], first_column=4, first_row=1)
    np.testing.assert_array_equal(space.heights(field), expected)
    np.testing.assert_array_equal(space.heights(field, first_column=3, first_row=2, rows=2), expected[2:4, 3:])
    assert space.cast_ray((1.4, 9, -0.5), (0, -1, 0)).distance == 11
    with pytest.raises(scree.Error, match="columns: must be at most 2"):
        space.set_heights(field, np.ones((1, 3)), first_column=5)


def test_thrown_bodies_follow_parabolas():
    random = np.random.default_rng(1)
    world = scree.World(gravity=(1, -2, 3), integrator="verlet")
    start, velocity, scale = random.normal(0, 1e5, (500, 3)), random.normal(0, 5, (500, 3)), random.random(500)
    bodies = world.add_body(None, particle=True, mass=2, position=start, velocity=velocity, gravity_scale=scale)
    world.step(0.01, steps=200)
    assert_allclose(world.position(bodies), start + 2 * velocity + 2 * np.outer(scale, (1, -2, 3)), atol=2e-3, rtol=0)


def test_pushes_change_momentum(space):
    masses = np.array([1.0, 2, 4])
    balls = space.add_body(scree.Sphere(1), mass=masses, position=[(0, 0, 0), (5, 0, 0), (10, 0, 0)])
    space.apply_impulse(balls, (0, 4, 0), point=space.position(balls) + (1, 0, 0))
    space.apply_impulse(balls, np.eye(3))
    space.apply_angular_impulse(balls, (1, 0, 0))
    space.apply_force(balls, (0, 0, 10))
    space.apply_force(balls[0], [(0, 0, 10), (0, 0, -10)], point=[(-1, 0, 0), (1, 0, 0)])
    space.apply_torque(balls, (10, 0, 0))
    space.step(0.1, steps=3)
    assert_allclose(space.velocity(balls) * masses[:, None], np.eye(3) + (0, 4, 1), atol=1e-5)
    assert_allclose(space.angular_velocity(balls) * 0.4 * masses[:, None], [(2, 2, 4), (2, 0, 4), (2, 0, 4)], atol=1e-3)


def test_a_named_force_lasts_until_it_is_removed(space):
    ball = space.add_body(scree.Sphere(1), mass=5)
    space.set_force(ball, "wind", (5, 0, 0), torque=(0, 2, 0))
    space.set_force(ball, "skates", (0, 0, 5), tangential=True)
    space.step(0.1, steps=10)
    space.remove_force(ball, "wind")
    space.step(0.1, steps=10)
    assert_allclose([space.velocity(ball), space.angular_velocity(ball)], [(1, 0, 0), (0, 1, 0)], atol=1e-4)


def test_set_state_keeps_what_is_not_given(space):
    boxes = space.add_body(scree.Box(), position=[(1, 2, 3), (4, 5, 6)], angular_velocity=(0, 1, 0))
    space.set_state(boxes, velocity=[(1, 0, 0), (2, 0, 0)], orientation=(0, 1, 0, 0))
    state = space.state(boxes[::-1])
    assert state.position.tolist() == [[4, 5, 6], [1, 2, 3]] and state.velocity[:, 0].tolist() == [2, 1]
    assert_allclose(state.angular_velocity, [(0, 1, 0)] * 2, atol=1e-6)
    assert state.orientation.tolist() == space.orientation(boxes).tolist() == [[0, 1, 0, 0]] * 2


@pytest.mark.parametrize("later", [False, True])
def test_every_property_reads_back(space, later):
    random = np.random.default_rng(2)
    count = 20
    spread = random.uniform(-0.1, 0.1, (count, 3, 3))
    given = {name: random.uniform(0.1, 1, count) for name in (
        "mass", "friction", "restitution", "rolling_friction", "linear_damping", "angular_damping", "gravity_scale")}
    given |= {name: random.uniform(0.1, 0.5, count) for name in ("youngs_modulus", "poisson_ratio", "surface_energy")}
    given |= {name: random.integers(0, 2**31, count) for name in ("material", "category", "mask", "group")}
    given |= {name: random.random(count) < 0.5 for name in ("enabled", "can_sleep", "sensor", "bullet", "hooked")}
    given |= {name: random.random((count, 3)) < 0.5 for name in ("linear_locks", "angular_locks")}
    given |= {name: random.random((count, 3)) for name in ("centre_of_mass", "surface_velocity")}
    given |= dict(inertia=np.eye(3) + spread + spread.swapaxes(1, 2),
                  shape=space.add_shape(scree.Sphere(given["mass"])),
                  user_data=random.integers(0, 2**64, count, np.uint64),
                  motion=random.choice(["static", "kinematic", "dynamic"], count))
    if later:
        bodies = space.add_body(scree.Box(), position=np.zeros((count, 3)))
        space.set_properties(bodies, **given)
    else:
        bodies = space.add_body(**given)
    found = vars(space.properties(bodies))
    assert found.keys() - given.keys() == {"particle"}
    for name, value in given.items():
        if value.dtype.kind == "f":
            assert_allclose(found[name], value, atol=1e-5, err_msg=name)
        else:
            assert_array_equal(found[name], value, err_msg=name)


def test_a_new_mass_scales_the_inertia(space):
    ball = space.add_body(scree.Sphere(1))
    space.set_properties(ball, mass=10)
    assert_allclose(space.properties(ball).inertia, 4 * np.eye(3), atol=1e-5)


def test_bodies_sleep_wake_and_go(world):
    crates = world.add_body(scree.Box(), position=[(0, 0.5, 0), (3, 0.5, 0)])
    world.step(1 / 60, steps=60)
    world.wake(crates[1])
    assert world.is_awake(crates).tolist() == [False, True]
    world.remove_body(crates[0])
    world.add_body(scree.Box())
    assert world.contains(crates).tolist() == [False, True] and world.body_count == len(world.bodies()) == 3


def test_pairs_can_be_switched_off_or_given_a_material(world):
    floor = world.bodies()[0]
    crates = world.add_body(scree.Box(), position=[(0, 0.5, 0), (0, 0.5, 3), (0, 0.5, 6)], velocity=(2, 0, 0),
                            material=[0, 1, 2])
    world.set_pair_enabled(floor, crates[0], False)
    for material in (1, 2):
        world.set_pair_material(0, material, scree.Material(friction=0))
    world.set_pair_material(0, 2, None)
    world.step(1 / 60, steps=60)
    assert_allclose(world.velocity(crates), [(2, -9.81, 0), (2, 0, 0), (0, 0, 0)], atol=0.01)


def test_settings_read_back():
    world = scree.World(length_scale=0.25, threads=3, isa="baseline")
    world.set_gravity([0, 0, -1])
    world.set_integrator("explicit_euler")
    assert (world.length_scale, world.threads, world.isa, world.integrator) == (0.25, 3, "baseline", "explicit_euler")
    assert world.gravity.tolist() == [0, 0, -1]
    with pytest.raises(ValueError, match="read-only"):
        world.gravity[1] = 5
    world.add_body(scree.Sphere(), position=[(0, 0, 0), (0.9, 0, 0)])
    world.step(0.01)
    profile = world.profile()
    assert (profile.awake_bodies, profile.pairs, profile.contacts) == (2, 1, 1) and "solver" in profile.phases


def test_split_impulse_undoes_its_share_of_an_overlap():
    world = scree.World(gravity=(0, 0, 0), split_impulse=scree.SplitImpulse(percent=0.5, slop=0.02))
    balls = world.add_body(scree.Sphere(), position=[(0, 0, 0), (0.9, 0, 0)])
    world.step(0.01)
    assert np.ptp(world.position(balls)[:, 0]) == pytest.approx(0.94, abs=1e-4)


def test_a_body_that_stops_being_finite_is_named(space):
    wild, _ = space.add_body(None, particle=True, mass=[1e-18, 1])
    space.apply_force(wild, (1e18, 0, 0))
    space.step(1e9)
    assert space.set_aside().tolist() == [wild]
