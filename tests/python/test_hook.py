"""The contact hook, and the properties of a compound's children."""

import gc
import pickle
import weakref

import numpy as np
import pytest

import scree

DT = 1 / 60


def one_way(contacts):
    contacts.enabled &= (contacts.normal[:, 1] > 0.7) & (contacts.separation > -0.03)


def under_a_platform(count=1, threads=1):
    world = scree.World(threads=threads)
    world.add_body(scree.Box((999, 0.05, 5)), motion="static", position=(0, 1.95, 0), hooked=True)
    balls = world.add_body(scree.Sphere(0.1), position=[(x, 0, 0) for x in range(count)], velocity=(0, 8, 0))
    world.set_contact_hook(one_way)
    return world, balls


def test_balls_pass_up_through_a_platform_and_land_on_any_threads():
    hashes = set()
    for threads in 1, 2:
        world, balls = under_a_platform(600, threads)
        world.step(DT, steps=100)
        assert world.position(balls)[:, 1] == pytest.approx(2.1, abs=0.005)
        hashes.add(world.state_hash())
    assert len(hashes) == 1


def test_arrays_may_be_changed_or_replaced():
    def belt(contacts):
        contacts.friction = 0.2
        contacts.surface_velocity[:, 0] = 3
        assert len(contacts) == 1 and contacts.a[0] == floor and contacts.user_data_b[0] == 8

    world = scree.World()
    floor = world.add_body(scree.Plane(), motion="static", hooked=True)
    crate = world.add_body(scree.Box(), position=(0, 0.5, 0), user_data=8)
    world.set_contact_hook(belt)
    world.step(DT, steps=30)
    assert world.velocity(crate)[0] == pytest.approx(0.2 * 9.81 / 2, rel=0.02)


@pytest.mark.parametrize("slip, error, text", [
    (lambda world, contacts: 1 / 0, ZeroDivisionError, "division"),
    (lambda world, contacts: world.bodies(), scree.Error, "must not call a world"),
    (lambda world, contacts: contacts.friction.fill(-1), scree.Error, "contact_hook.friction"),
    (lambda world, contacts: contacts.normal.fill(0), ValueError, "read-only"),
    (lambda world, contacts: setattr(contacts, "enabled", [True] * 3), scree.Error, "enabled"),
])
def test_a_fault_in_the_hook_comes_out_of_the_step(slip, error, text):
    world, balls = under_a_platform()
    world.set_contact_hook(lambda contacts: slip(world, contacts))
    with pytest.raises(error, match=text):
        world.step(DT, steps=100)
    world.set_contact_hook(one_way)
    world.step(DT, steps=100)
    assert world.position(balls)[0, 1] == pytest.approx(2.1, abs=0.005)


def test_copies_keep_the_hook_and_a_checkpoint_asks_for_it(tmp_path):
    world, _ = under_a_platform()
    world.save_checkpoint(tmp_path / "world")
    with pytest.raises(scree.Error, match="contact_hook"):
        scree.load_checkpoint(tmp_path / "world")
    restored = scree.World()
    restored.restore(pickle.loads(pickle.dumps(world.snapshot())))
    worlds = [world, restored, pickle.loads(pickle.dumps(world)),
              scree.load_checkpoint(tmp_path / "world", contact_hook=one_way).world]
    gc.collect()
    for each in worlds:
        each.step(DT, steps=100)
    assert len({each.state_hash() for each in worlds}) == 1


def test_a_world_that_its_hook_refers_to_is_collected():
    world = scree.World()
    world.set_contact_hook(lambda contacts, held=world: None)
    reference = weakref.ref(world)
    del world
    gc.collect()
    assert reference() is None


def test_children_have_their_own_properties_and_are_named_in_reports():
    world = scree.World()
    world.set_reports(contacts=True)
    places = np.array([(3 * i, 0, 0) for i in range(4)])
    row = scree.Compound(world.add_shape(scree.Box()), places, materials=[None, scree.Material(id=7), None, None],
                         filters=[None, None, scree.CollisionFilter(mask=2), None], sensor=[False, False, False, True])
    world.add_body(row, motion="static", material=3)
    balls = world.add_body(scree.Sphere(), position=places + (0, 0.9999, 0))
    world.step(DT)
    points = world.contact_points()
    assert sorted(zip(points.child_a, points.material_a)) == [(0, 3), (1, 7)]
    assert world.contact_event_children().began.tolist() == [[0, 0], [1, 0]]
    assert world.sensor_event_children().began.tolist() == [[3, 0]]
    assert world.cast_ray(places[:3] - (0, 5, 0), (0, 1, 0)).child.tolist() == [0, 1, 2]
    world.step(DT, steps=30)
    assert (world.position(balls)[:, 1] > 0.9).tolist() == [True, True, False, False]
    with pytest.raises(scree.Error, match="materials: has 1 elements for 4 children"):
        world.add_shape(scree.Compound(world.add_shape(scree.Box()), places, materials=[None]))
