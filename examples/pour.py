"""Pours 100,000 spheres, or as many as the argument says (in layers of 400), and draws the pile in pile.png."""
import sys

import matplotlib.pyplot as plt
import numpy as np
import scree

count = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
world = scree.World()
world.add_body(scree.Plane(), motion="static")
grain = world.add_shape(scree.Sphere(0.05))
nozzle = (np.mgrid[-10:10, :1, -10:10].reshape(3, -1).T + 0.5) * 0.12 + (0, 0.5 + 0.07 * count ** (1 / 3), 0)
for jitter in np.random.default_rng(1).uniform(-0.01, 0.01, (count // len(nozzle), *nozzle.shape)):
    world.add_body(grain, position=nozzle + jitter, velocity=(0, -2, 0), rolling_friction=0.3)
    world.step(1 / 60, steps=4)
world.step(1 / 60, steps=180)

x, y, z = world.position(world.bodies()[1:]).T
plt.axes(aspect=1, xlabel="x (m)", ylabel="y (m)").scatter(x, y, s=1, linewidths=0, c=np.arange(len(x)))
plt.savefig("pile.png", dpi=250, bbox_inches="tight")
