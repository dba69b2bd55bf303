"""Servos, pose drives, couplings, frames, getters and resets."""

import math
import pickle

import numpy as np
import pytest

import scree


def wheels(world, count):
    places = np.arange(count)[:, None] * [2.0, 0, 0]
    return world.add_body(scree.Sphere(0.5), position=places, mass=1), places


def test_servos_take_and_give_arrays():
    world = scree.World(threads=1)
    bodies, places = wheels(world, 6)
    kind = scree.HingeJoint((0, 0, 1), servo=scree.Servo(None, 20, max_speed=np.arange(1, 7)))
    joints = world.add_joint(kind, None, bodies, frames=(scree.Frame(places), scree.Frame())).reshape(2, 3)
    targets = np.full((2, 3), 3.0)
    world.set_joint_target(joints, targets)
    world.step(1 / 60, steps=15)
    np.testing.assert_allclose(world.joint_speed(joints), [[1, 2, 3], [4, 5, 6]], atol=1e-4)
    world.step(1 / 60, steps=200)
    np.testing.assert_allclose(world.joint_position(joints), targets, atol=1e-4)
    with pytest.raises(scree.Error, match=r"target\[1, 2\]"):
        world.set_joint_target(joints, [[0, 0, 0], [0, 0, math.nan]])
    np.testing.assert_array_equal(world.joint_target(joints), targets)
    np.testing.assert_array_equal(world.joints(), joints.ravel())
    assert list(world.joints(bodies[4])) == [joints[1, 1]]
    assert world.joint_servo(joints).max_speed[1, 0] == 4


def test_a_gear_turns_by_its_ratio_until_it_is_uncoupled():
    world = scree.World(threads=1)
    bodies, places = wheels(world, 2)
    driver, driven = world.add_joint(scree.HingeJoint(), None, bodies, anchor=places)
    world.set_joint_coupling(driven, scree.Coupling(driver, -1 / 3))
    world.set_joint_motor(driver, scree.Motor(6, 100))
    world.step(1 / 60, steps=10)
    assert world.joint_speed(driven) == pytest.approx(-2, abs=1e-4)
    coupling = world.joint_coupling(driven)
    assert (coupling.leader, coupling.ratio, coupling.axis) == (driver, -1 / 3, "main")
    world.set_joint_coupling(driven, None)
    assert world.joint_coupling(driven).leader == 0


def test_definitions_make_the_same_joints():
    def make():
        world = scree.World(threads=1)
        return world, *wheels(world, 6)

    world, bodies, places = make()
    turning = scree.GenericAxis(limits=(-1, 1), servo=scree.Servo(0.5, 3))
    kinds = [scree.BallJoint((0, 1, 0), cone=1, pose_drive=scree.PoseDrive((0, 0.6, 0, 0.8), 5, 1, 4)),
             scree.HingeJoint((1, 1, 0), motor=scree.Motor(2, 5)), scree.SliderJoint(spring=scree.Spring(9, 1, 0.2)),
             scree.FixedJoint(), scree.DistanceJoint(limits=(0, 1)), scree.GenericJoint((0, 1, 1), about_z=turning)]
    joints = [world.add_joint(kind, None, body, anchor=place + (0, 0.1, 0.2), break_force=1e4, user_data=7)
              for kind, body, place in zip(kinds, bodies, places)]
    world.set_joint_coupling(joints[2], scree.Coupling(joints[1], 0.1))
    twin, _, _ = make()
    for joint in joints:
        twin.add_joint(**world.joint_definition(joint))
    assert (twin.joint_definition(joints[3])["user_data"], list(twin.joint_limits(joints[4]))) == (7, [0, 1])
    copy = pickle.loads(pickle.dumps(world))
    for each in world, twin, copy:
        each.step(1 / 60, steps=30)
    assert world.state_hash() == twin.state_hash() == copy.state_hash()
    assert world.joint_position(joints[5], "about_z") == pytest.approx(0.5, abs=0.05)
