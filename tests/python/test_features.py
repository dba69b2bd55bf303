"""Joints, queries and events, against closed forms and brute force."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import scree

G = 9.81


def test_a_chain_from_one_call_carries_its_weight():
    world = scree.World()
    anchors = np.outer(np.arange(5), (0, -1, 0))
    links = world.add_body(scree.Sphere(0.3), position=anchors - (0, 0.5, 0), mass=2)
    joints = world.add_joint(scree.BallJoint(), np.append(0, links[:-1]), links, anchor=anchors)
    world.step(1 / 60, steps=120)
    assert_allclose(world.joint_reaction(joints).force[:, 1], 2 * G * np.arange(5, 0, -1), rtol=0.01)
    assert_allclose(world.joint_anchors(joints), [anchors, anchors], atol=0.01)
    world.remove_joint(joints[-1])
    assert world.contains_joint(joints).tolist() == [True] * 4 + [False] and world.joint_count == 4


@pytest.mark.parametrize("kind, axis", [
    (lambda **drive: scree.HingeJoint((0, 1, 0), **drive), "main"),
    (lambda **drive: scree.SliderJoint((0, 1, 0), **drive), "main"),
    *((lambda axis=axis, **drive: scree.GenericJoint(**{axis: scree.GenericAxis(**drive)}), axis)
      for axis in ("along_x", "along_y", "along_z", "about_x", "about_y", "about_z")),
])
def test_motors_limits_and_springs_drive_an_axis(space, kind, axis):
    places = [(0, 0, 0), (9, 0, 0)]
    boxes = space.add_body(scree.Box(), position=places, mass=1)
    joints = space.add_joint(kind(motor=scree.Motor([0.5, 2], 1000), limits=(-1, 1)), None, boxes, anchor=places)

    def after_a_second():
        space.step(1 / 60, steps=60)
        return space.joint_position(joints, axis)

    assert_allclose(after_a_second(), (0.5, 1), atol=0.02)
    space.set_joint_limits(joints, [(-0.2, 1), (0.3, 1)], axis)
    space.set_joint_motor(joints, scree.Motor(-2, 100), axis)
    assert_allclose(after_a_second(), (-0.2, 0.3), atol=0.02)
    space.set_joint_motor(joints, scree.Motor(0, 0), axis)
    space.set_joint_spring(joints, scree.Spring(200, 25, target=[0.4, 0.6]), axis)
    assert_allclose(after_a_second(), (0.4, 0.6), atol=0.02)


def test_a_rope_a_spring_and_a_cone_hold_their_bodies():
    world = scree.World()
    tops = np.array([(0, 0, 0), (5, 0, 0), (10, 0, 0)])
    balls = world.add_body(scree.Sphere(0.3), position=tops + [(0, -1, 0), (0, -1, 0), (1, 0, 0)], mass=1)
    kinds = scree.DistanceJoint(limits=(0, 2)), scree.DistanceJoint(spring=scree.Spring(50, 10))
    joints = [world.add_joint(kind, None, ball, anchor=top, second_anchor=world.position(ball))
              for kind, ball, top in zip(kinds, balls, tops)]
    world.add_joint(scree.BallJoint((1, 0, 0), cone=0.5, twist=(0, 0)), None, balls[2], anchor=tops[2])
    world.step(1 / 60, steps=180)
    assert_allclose(world.joint_position(joints), (2, 1 + G / 50), atol=0.01)
    assert world.position(balls[2])[1] == pytest.approx(-math.sin(0.5), abs=0.02)


def test_a_joint_that_breaks_is_reported():
    world = scree.World()
    places = [(0, 0, 0), (5, 0, 0)]
    boxes = world.add_body(scree.Box(), position=places, mass=10)
    joints = world.add_joint(scree.FixedJoint(), None, boxes, anchor=places, break_force=[200, 50], user_data=[7, 8])
    world.step(1 / 60)
    (event,) = world.joint_events()
    assert (event.joint, event.first, event.second, event.broke, event.user_data) == (joints[1], 0, boxes[1], True, 8)
    assert event.force[1] == pytest.approx(10 * G, rel=0.1)


@pytest.fixture
def cloud(space):
    centres = np.random.default_rng(5).uniform(-5, 5, (100, 3))
    return space, space.add_body(scree.Sphere(0.5), position=centres), centres


def test_rays_and_casts_agree_with_brute_force(cloud):
    world, balls, centres = cloud
    origins = np.random.default_rng(6).uniform((-5, -5, -9), (5, 5, -8), (200, 3))
    offsets = centres - origins[:, None]

    def distances(radius):
        inside = radius**2 - offsets[..., 0]**2 - offsets[..., 1]**2
        return np.where(inside > 0, offsets[..., 2] - np.sqrt(np.abs(inside)), np.inf)

    wanted = distances(0.5)
    met = np.isfinite(wanted).any(axis=1)
    hits = world.cast_ray(origins, (0, 0, 2))
    assert 20 < met.sum() < 180
    assert_allclose(hits.distance, wanted.min(axis=1), atol=1e-3)
    assert_array_equal(hits.body, np.where(met, balls[wanted.argmin(axis=1)], 0))
    assert_allclose(hits[met].point, world.position(hits[met].body) + 0.5 * hits[met].normal, atol=1e-3)
    assert np.isnan(hits[~met].point).all()
    assert_array_equal(world.cast_ray_any(origins, (0, 0, 1), max_distance=8), wanted.min(axis=1) < 8)
    every = world.cast_ray_all(origins, (0, 0, 1))
    assert_array_equal(np.bincount(every.query, minlength=200), np.isfinite(wanted).sum(axis=1))
    casts = world.cast_shape(world.add_shape(scree.Sphere(0.25)), origins, (0, 0, 1))
    assert_allclose(casts.distance, distances(0.75).min(axis=1), atol=5e-3)


def test_overlaps_and_nearest_points_agree_with_brute_force(cloud):
    world, balls, centres = cloud
    points = np.random.default_rng(7).uniform(-6, 6, (50, 3))
    offsets = np.abs(centres - points[:, None])
    gaps = np.linalg.norm(offsets, axis=2) - 0.5
    box_gaps = np.linalg.norm((offsets - 1).clip(0), axis=2) - 0.5
    assert_allclose(world.closest_point(points).distance, gaps.min(axis=1).clip(0), atol=1e-4)
    for found, wanted in [(world.overlap_shape(world.add_shape(scree.Sphere(1)), points), gaps < 1),
                          (world.overlap_box(points - 1, points + 1), box_gaps < 0)]:
        queries, bodies = np.nonzero(wanted)
        assert len(found) > 10
        assert (found.query.tolist(), found.body.tolist()) == (queries.tolist(), balls[bodies].tolist())


def test_a_filter_picks_what_a_query_sees(space):
    row = space.add_body(scree.Sphere(), position=np.outer([2, 4, 6, 8], (1, 0, 0)), category=[1, 1, 1, 2],
                         sensor=[True, False, False, False], motion=["static", "static", "dynamic", "dynamic"])
    for wanted, options in [(1, {}), (0, dict(sensors=True)), (2, dict(statics=False)), (2, dict(ignore=row[1])),
                            (3, dict(mask=2))]:
        hit = space.cast_ray((0, 0, 0), (1, 0, 0), filter=scree.QueryFilter(**options))
        assert hit and hit.body == row[wanted]
    assert not space.cast_ray((0, 0, 0), (1, 0, 0), filter=scree.QueryFilter(mask=2, movers=False))


def test_contacts_carry_the_weight(world):
    floor = world.bodies()[0]
    crate = world.add_body(scree.Box(), position=(2, 0.5, 0), mass=10, material=4)
    world.set_reports(contacts=True)
    world.set_force(crate, "push", (20, 0, 0))
    world.step(1 / 60, steps=60)
    points = world.contact_points()
    assert list(zip(points.a, points.b, points.material_a, points.material_b)) == [(floor, crate, 0, 4)] * 4
    assert points.normal_force.sum() == pytest.approx(10 * G, rel=0.005)
    assert_allclose(points.friction_force.sum(axis=0), (-20, 0, 0), atol=0.2)
    assert_allclose(points.normal, [(0, 1, 0)] * 4)
    assert_allclose(points.point_b - points.local_b, [(2, 0.5, 0)] * 4, atol=0.01)
    assert_allclose(world.contact_load([floor, crate]).force, [(20, -10 * G, 0), (-20, 10 * G, 0)], atol=0.5)


def test_a_falling_ball_makes_each_event_once(world):
    floor = world.bodies()[0]
    gate = world.add_body(scree.Box(), motion="static", sensor=True, position=(0, 3, 0))
    ball = world.add_body(scree.Sphere(), position=(0, 5.5, 0))
    world.set_reports(contacts=True, hit_speed=2)
    world.set_reports(bodies=True)
    story, speeds = [], []
    for step in range(180):
        if step == 179:
            world.set_state(ball, position=(9, 9, 9))
        world.step(1 / 60)
        contacts = world.contact_events()
        speeds += contacts.hits.speed.tolist()
        events = dict(**vars(world.sensor_events()), **vars(world.body_events()),
                      began=contacts.began, ended=contacts.ended)
        story += [(name, event) for name in events if name != "moved" for event in events[name].tolist()]
    assert story == [("entered", [gate, ball]), ("left", [gate, ball]), ("began", [floor, ball]), ("slept", ball),
                     ("woken", ball), ("ended", [floor, ball])]
    assert speeds == [pytest.approx(math.sqrt(2 * G * 5), rel=0.03)]


def test_the_cap_holds_back_a_heavy_load():
    world = scree.World(sleep=False, max_refinement=0, accuracy=0.02)
    world.add_body(scree.Plane(), motion="static")
    world.add_body(scree.Box(), position=[(0, 0.5, 0), (0, 1.5, 0)], mass=[1, 300])
    world.step(1 / 60, steps=30)
    capped = world.profile()
    assert (capped.bodies_by_level, capped.islands_held_back) == ((2, 0, 0, 0, 0, 0, 0), 1)

    world.set_max_refinement(5)
    world.set_accuracy(2 ** -7)
    world.step(1 / 60, steps=90)
    free = world.profile()
    assert (free.bodies_by_level[0], sum(free.bodies_by_level), free.islands_held_back) == (0, 2, 0)
    assert free.deepest_overlap < world.accuracy < capped.deepest_overlap
    with pytest.raises(scree.Error, match="max_refinement"):
        world.set_max_refinement(7)
    with pytest.raises(scree.Error, match="accuracy"):
        scree.World(accuracy=0)
    assert (world.max_refinement, world.accuracy) == (5, 2 ** -7)
