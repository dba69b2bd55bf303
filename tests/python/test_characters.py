"""Characters, one and many."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import scree


def walk(world, characters, steps):
    for _ in range(steps):
        world.move_characters(characters, 1 / 60)
        world.step(1 / 60)


def test_one_character_walks_to_a_wall_and_jumps(world):
    floor = world.bodies()[0]
    wall = world.add_body(scree.Box((1, 9, 9)), motion="static", position=(3, 0, 0))
    hero = scree.Character((0, 0.9, 0), controlled_velocity=(3, 0, 0))
    walk(world, hero, 60)
    assert_allclose(hero.position, (1.7, 0.9, 0), atol=0.002)
    assert hero.shape == () and hero.on_ground and hero.ground_body == floor
    assert set(hero.contacts.body) == {floor, wall}
    assert_allclose(hero.contacts[hero.contacts.body == floor].normal_force, 80 * 9.81, rtol=1e-3)
    hero.controlled_velocity = (0, 0, 0)
    hero.physical_velocity[1] += 5
    walk(world, hero, 30)
    assert not hero.on_ground and hero.position[1] - 0.9 == pytest.approx(5**2 / 2 / 9.81, abs=0.06)


def test_a_grid_of_characters_has_settings_and_forces_of_its_own(space):
    places = np.mgrid[0:20:10, 0:1, 0:30:10].T.reshape(3, 2, 3)
    crowd = scree.Character(places, mass=(50, 100), force=(0, 100, 0))
    assert crowd.shape == crowd.radius.shape == (3, 2)
    before = crowd.position
    walk(space, crowd, 60)
    assert_allclose(crowd.physical_velocity[..., 1], [(2, 1)] * 3, rtol=1e-4)
    assert_array_equal(before, places)


def test_characters_ride_a_platform_that_has_a_target(space):
    space.set_gravity((0, -9.81, 0))
    lift = space.add_body(scree.Box((5, 0.5, 5)), motion="kinematic", position=(0, -0.5, 0))
    riders = scree.Character([(0, 0.9, 0), (0, 0.9, 2)])
    walk(space, riders, 5)
    for step in range(1, 31):
        space.set_target_pose(lift, (step / 30, step / 60 - 0.5, 0))
        walk(space, riders, 1)
    assert_allclose(riders.position, [(1, 1.4, 0), (1, 1.4, 2)], atol=0.005)
    assert riders.contacts.character.tolist() == [0, 1]


def test_bodies_are_attached_all_or_none(world):
    crowd = scree.Character([(0, 0.9, 0), (2, 0.9, 0)], radius=(0.3, -1))
    with pytest.raises(scree.Error, match=r"^radius\[1\]: must be positive"):
        world.attach_body(crowd)
    assert world.body_count == len(world.shapes()) == 1
    crowd.radius = 0.3
    world.attach_body(crowd)
    assert world.cast_ray((2, 9, 0), (0, -1, 0)).body == crowd.body[1]
    world.detach_body(crowd)
    assert world.body_count == 1 and not crowd.body.any()


def test_mistakes_are_named(world):
    hero = scree.Character()
    with pytest.raises(TypeError, match="speed"):
        scree.Character(speed=1)
    with pytest.raises(AttributeError, match="postion"):
        hero.postion = (0, 0, 0)
    with pytest.raises(scree.Error, match="^position"):
        hero.position = [(0, 0, 0), (1, 1, 1)]
    with pytest.raises(TypeError, match="characters"):
        world.move_characters([hero], 1 / 60)


def test_copies_pickles_and_checkpoints_go_on_alike(world, tmp_path):
    world.add_body(scree.Box(), position=(1.5, 0.5, 0), mass=10)
    crowd = scree.Character([(0, 0.9, 0), (0, 2, 3)], controlled_velocity=(2, 0, 0), tangential_force=(0, 0, 9))
    world.attach_body(crowd)
    walk(world, crowd, 20)
    world.save_checkpoint(tmp_path / "crowd.snap", b"note", characters=crowd)
    loaded = scree.load_checkpoint(tmp_path / "crowd.snap")
    assert tuple(loaded) == (loaded.world, b"note")
    copies = [(copy.copy(world), copy.copy(crowd)), pickle.loads(pickle.dumps((world, crowd))),
              (loaded.world, loaded.characters)]
    for other_world, others in [(world, crowd), *copies]:
        others.physical_velocity[:, 2] += 1
        walk(other_world, others, 30)
        assert other_world.state_hash() == world.state_hash()
        assert_array_equal(others.position, crowd.position)
    world.save_checkpoint(tmp_path / "alone.snap")
    assert scree.load_checkpoint(tmp_path / "alone.snap").characters.shape == (0,)
