"""Episodes in which a paddle bats loose blocks. After a reset, the same actions give the same episode, to the bit."""

import numpy as np
from numpy.typing import NDArray

import scree


class Environment:
    """Each has a world of its own, so that nothing else bears on its episodes."""

    def __init__(self) -> None:
        self.world = world = scree.World(threads=1)
        world.add_body(scree.Plane(), motion="static")
        arm = world.add_body(scree.Box((0.15, 0.02, 0.02)), position=[(0.15, 0.04, 0), (0.45, 0.04, 0)])
        hinge = scree.HingeJoint((0, 1, 0), servo=scree.Servo(0, max_force=[20, 8], max_speed=6))
        self.joints = world.add_joint(hinge, [0, arm[0]], arm, anchor=[(0, 0.04, 0), (0.3, 0.04, 0)])
        angles = np.linspace(0.5, 5.5, 6)
        ring = np.stack([0.45 * np.cos(angles), np.full(6, 0.04), 0.45 * np.sin(angles)], axis=-1)
        self.blocks = world.add_body(scree.Box((0.04, 0.04, 0.04)), position=ring)
        self.bodies = np.concatenate([arm, self.blocks])
        self.start = world.state(self.bodies)

    def reset(self) -> None:
        self.world.set_state(self.bodies, **vars(self.start))
        self.world.reset_bodies(self.bodies)

    def step(self, action: NDArray[np.float64]) -> NDArray[np.float64]:
        world = self.world
        world.set_joint_target(self.joints, action)
        world.step(1 / 60, steps=2)
        angles, speeds = world.joint_position(self.joints), world.joint_speed(self.joints)
        return np.append([angles, speeds], world.position(self.blocks))


def episode(environment: Environment, seed: int, length: int) -> NDArray[np.float64]:
    actions = np.random.default_rng(seed).normal((0.15, 0), 0.1, (length, 2)).cumsum(axis=0)
    return np.array([environment.step(action) for action in actions])


fresh = episode(Environment(), seed=1, length=60)
assert fresh[-1, 0] > 2 * np.pi and np.abs(fresh[-1, 4:] - fresh[0, 4:]).max() > 0.1

used = Environment()
for earlier in (7, 100):
    episode(used, seed=earlier, length=earlier)
    used.reset()
    assert np.array_equal(episode(used, seed=1, length=60), fresh)
    used.reset()
print("Each reset episode repeated the fresh one.")
