"""Targets, disabling, sleep on request, reading back what was set, and many worlds."""

import copy
import json
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import scree


def test_bodies_reach_their_targets_and_stop(space):
    bodies = space.add_body(scree.Box(), motion="kinematic", position=[(0, 0, 0), (0, 0, 5)])
    space.set_target_pose(bodies, [(1, 0, 0), (2, 0, 5)])
    space.set_target_pose(bodies[1], orientation=(0, np.sin(0.25), 0, np.cos(0.25)))
    assert_array_equal(space.target_pose(bodies).position[:, 0], (1, 2))
    space.step(0.5)
    assert_allclose(space.point_velocity(bodies, [(1, 0, 1), (2, 0, 6)]), [(2, 0, 0), (5, 0, 0)], atol=1e-5)
    space.set_state(bodies[0], position=(7, 0, 0))
    space.step(0.5, steps=2)
    assert_array_equal(space.position(bodies)[:, 0], (7, 2))
    assert np.isnan(space.target_pose(bodies).position).all()
    assert_array_equal(space.overlap_box(**vars(space.bounds(bodies[0]))).body, bodies[:1])
    assert_array_equal(space.bounds(bodies).low[0], (6.5, -0.5, -0.5))


def test_bodies_are_disabled_kept_awake_and_put_to_sleep(world):
    places = [(0, 3, 0), (3, 0.5, 0), (6, 3, 0)]
    bodies = world.add_body(scree.Box(), position=places, enabled=[False, True, True], can_sleep=[True, False, True])
    world.put_to_sleep(bodies)
    world.step(1 / 60, steps=90)
    assert_allclose(world.position(bodies), places, atol=0.01)
    assert world.is_awake(bodies).tolist() == [False, True, False]
    assert world.properties(bodies).can_sleep.tolist() == [True, False, True]
    world.set_properties(bodies, enabled=[True, False, True])
    world.step(1 / 60, steps=90)
    assert world.is_enabled(bodies).tolist() == [True, False, True] and world.position(bodies[0])[1] < 0.51


def test_a_scene_file_disables_bodies_and_keeps_them_awake(tmp_path):
    ball = {"shape": {"type": "sphere", "radius": 1}}
    bodies = [ball | {"enabled": False, "velocity": [1, 0, 0]}, ball | {"can_sleep": False},
              ball | {"position": [5, 0, 0]}]
    (tmp_path / "scene.json").write_text(json.dumps({"gravity": [0, 0, 0], "bodies": bodies}))
    scene = scree.load_scene(tmp_path / "scene.json")
    scene.step(steps=90)
    assert scene.world.is_awake(scene.bodies()).tolist() == [False, True, False]
    assert scene.world.position(scene.bodies())[:, 0].tolist() == [0, 0, 5]


def test_one_bodys_contacts(world):
    world.set_reports(contacts=True)
    assert world.reports() == scree.Reports(contacts=True, bodies=False)
    boxes = world.add_body(scree.Box(), position=[(0, 0.5, 0), (3, 0.5, 0)])
    world.step(1 / 60)
    assert len(world.contact_points()) == 8
    assert world.contact_points(boxes[1]).b.tolist() == [boxes[1]] * 4


def test_hulls_are_scaled_and_shapes_are_listed(space):
    hull = space.add_shape(scree.Hull([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]))
    scaled = space.add_shape(scree.ScaledHull(hull, [2, 3]))
    assert_allclose(space.shape_properties(scaled).volume, [8 / 6, 27 / 6], rtol=1e-5)
    with pytest.raises(scree.Error, match=r"scale\[1\]"):
        space.add_shape(scree.ScaledHull(hull, [2, -1]))
    space.remove_shape(hull)
    assert_array_equal(space.shapes(), scaled)
    assert space.contains_shape([hull, scaled[0]]).tolist() == [False, True]


def test_the_table_of_materials_supplies_what_is_left_out(space):
    glass = scree.Material(friction=0.25, restitution=0.75, id=7)
    space.define_material(glass)
    assert copy.deepcopy(space).materials() == {7: glass}
    bodies = space.add_body(scree.Sphere(), material=[7, 8], restitution=0.5)
    assert_allclose(space.properties(bodies).friction, (0.25, 0.6))
    assert_array_equal(space.properties(bodies).restitution, (0.5, 0.5))
    space.set_properties(bodies[1], material=7, friction=1)
    assert (space.properties(bodies[1]).friction, space.properties(bodies[1]).restitution) == (1, 0.75)


def test_what_was_set_can_be_read_with_none_for_what_was_not(space):
    assert (space.restitution_threshold, space.split_impulse, space.sleep) == (None, None, False)
    rigid = scree.World(restitution_threshold=2, split_impulse=scree.SplitImpulse(0.5))
    assert (rigid.restitution_threshold, rigid.split_impulse) == (2, scree.SplitImpulse(0.5, None))
    space.set_pair_material(1, 2, scree.Material(friction=0.5))
    assert (space.pair_material(2, 1), space.pair_material(1, 1)) == (scree.Material(friction=0.5), None)
    a, b, c = space.add_body(scree.Sphere([1, 1, 1]))
    space.set_pair_enabled(a, b, False)
    assert space.is_pair_enabled(a, [b, c]).tolist() == [False, True]
    space.set_force(a, "wind", (1, 2, 3), tangential=True)
    forces = space.named_forces(a)
    assert (forces.name.tolist(), forces.force.tolist(), forces.tangential.tolist()) == (["wind"], [[1, 2, 3]], [True])
    assert len(space.named_forces(b)) == 0


def test_properties_are_enough_to_make_the_body_again(space):
    body = space.add_body(scree.Box(), density=30, centre_of_mass=(0.1, 0, 0), can_sleep=False, friction=0.25)
    twin = space.add_body(**vars(space.properties(body)))
    for name, value in vars(space.properties(body)).items():
        assert_array_equal(getattr(space.properties(twin), name), value, name)


def test_a_plane_takes_back_the_properties_that_it_gave(space):
    floor = space.add_body(scree.Plane(), motion="static")
    read = space.properties(floor)
    space.set_properties(floor, mass=read.mass, centre_of_mass=read.centre_of_mass, inertia=read.inertia, friction=0.25)
    assert (space.properties(floor).mass, space.properties(floor).friction) == (0, 0.25)
    with pytest.raises(scree.Error, match="mass"):
        space.set_properties(space.add_body(scree.Box()), mass=0)


def tumbling_worlds(count):
    worlds = [scree.World(threads=1) for _ in range(count)]
    for index, world in enumerate(worlds):
        world.add_body(scree.Plane(), motion="static")
        world.add_body(scree.Box(), position=[(0, 0.6, 0), (0, 2, 0)], angular_velocity=(index, 1, 0))
    return worlds


def test_many_worlds_get_the_bits_of_stepping_alone():
    together, alone = tumbling_worlds(7), tumbling_worlds(7)
    scree.step_worlds(iter(together), 1 / 60, steps=20, substeps=3)
    for world in alone:
        world.step(1 / 60, steps=20, substeps=3)
    assert [world.state_hash() for world in together] == [world.state_hash() for world in alone]
    scree.step_worlds([], 1 / 60)


def test_many_worlds_are_refused_before_any_steps():
    first, second = tumbling_worlds(2)
    before = first.state_hash()
    with pytest.raises(scree.Error, match=r"worlds\[2\]: is the same world as worlds\[0\]"):
        scree.step_worlds([first, second, first], 1 / 60)
    with pytest.raises(TypeError, match=r"worlds\[1\]"):
        scree.step_worlds([first, None], 1 / 60)
    with pytest.raises(scree.Error, match="dt"):
        scree.step_worlds([first], -1)
    assert first.state_hash() == before


def test_worlds_that_fail_are_named_and_do_not_stop_the_others():
    def hook(contacts):
        raise KeyError("no grip")

    worlds, alone = tumbling_worlds(4), tumbling_worlds(4)
    for world in worlds[1::2]:
        world.add_body(scree.Sphere(), position=(5, 0.5, 0), hooked=True)
        world.set_contact_hook(hook)
    with pytest.raises(KeyError, match="no grip") as caught:
        scree.step_worlds(worlds, 1 / 60, steps=5)
    assert caught.value.__notes__ == ["The step failed in worlds[1], worlds[3]"]
    scree.step_worlds(alone, 1 / 60)
    assert [world.state_hash() for world in worlds[::2]] == [world.state_hash() for world in alone[::2]]


def test_threads_that_list_the_same_worlds_in_other_orders_take_turns():
    worlds, alone = tumbling_worlds(4), tumbling_worlds(4)

    def work(order):
        for _ in range(50):
            scree.step_worlds(order, 1 / 60)

    threads = [threading.Thread(target=work, args=(order,), daemon=True) for order in (worlds, worlds[::-1])]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
        assert not thread.is_alive()
    scree.step_worlds(alone, 1 / 60, steps=100, threads=1)
    assert [world.state_hash() for world in worlds] == [world.state_hash() for world in alone]
