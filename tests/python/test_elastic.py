"""Elastic contacts and cohesion."""
import math

import pytest

import scree


def test_a_bead_rests_at_the_overlap_of_its_named_material():
    world = scree.World(threads=1)
    world.define_material(scree.Material(id=1, youngs_modulus=5e6, poisson_ratio=0.25))
    world.add_body(scree.Plane(), motion="static")
    bead = world.add_body(scree.Sphere(0.01), position=(0, 0.01, 0), mass=0.01, material=1)
    world.step(1 / 60, steps=60)
    constant = 4 / 3 * 5e6 / (1 - 0.25**2) * math.sqrt(0.01)
    assert 0.01 - world.position(bead)[1] == pytest.approx((0.01 * 9.81 / constant) ** (2 / 3), rel=0.01)


@pytest.mark.parametrize("share", [0.95, 1.05])
def test_a_bead_hangs_from_a_ceiling_up_to_the_pull_off_force(share):
    world = scree.World(threads=1)
    world.add_body(scree.Plane(normal=(0, -1, 0)), motion="static", surface_energy=0.05)
    mass = share * 3 * math.pi * 0.05 * 0.002 / 9.81
    bead = world.add_body(scree.Sphere(0.002), position=(0, -0.002, 0), mass=mass, surface_energy=0.05)
    world.step(1 / 60, steps=30)
    assert (world.position(bead)[1] > -0.0021) == (share < 1)
