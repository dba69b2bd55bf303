"""A silo and a drum of glass beads, each described once for both engines. The z axis is up, and units are SI."""
import itertools
import math
import random
from dataclasses import dataclass
from typing import Any, Callable

DENSITY = 2500
MODULUS = 5e6
POISSON_RATIO = 0.3
FRICTION = 0.4
RESTITUTION = 0.5
RADII = [0.0015 + 0.00005 * size for size in range(11)]
FRAME_SECONDS = 0.05
LAMMPS_STEP = 40e-6
CONTACT_LAW = f"hertz/material {MODULUS} {RESTITUTION} {POISSON_RATIO} tangential mindlin NULL 1 {{}} damping tsuji"
MATERIAL = {"friction": FRICTION, "restitution": RESTITUTION, "youngs_modulus": MODULUS, "poisson_ratio": POISSON_RATIO}

Json = dict[str, Any]
Bead = tuple[float, float, float, float]  # x, y, z and radius


@dataclass
class Machine:
    beads: list[Bead]
    radius: float
    seconds: float
    scene: Json  # the scene file, less the beads
    lammps_box: list[float]
    lammps_commands: str  # the walls and the runs


def steps_of(seconds: float) -> int:
    return round(seconds / LAMMPS_STEP)


def stack_beads(count: int, radius: float, floor: float, has_room: Callable[[float, float, float], bool]) -> list[Bead]:
    """Fills a lattice from the bottom up. Each bead is shaken within its cell."""
    draw = random.Random(1)
    pitch = 2.1 * RADII[-1]
    across = [pitch * (i + 0.5) for i in range(-math.ceil(radius / pitch), math.ceil(radius / pitch))]
    beads: list[Bead] = []
    for layer in itertools.count():
        z = floor + pitch * (layer + 0.5)
        for x, y in itertools.product(across, across):
            if not has_room(x, y, z):
                continue
            size = draw.choice(RADII)
            dx, dy, dz = (draw.uniform(-1, 1) * (pitch / 2 - size) for _ in range(3))
            beads.append((x + dx, y + dy, z + dz, size))
            if len(beads) == count:
                break
        if len(beads) == count:
            break
    return beads


def lathe(profile: list[tuple[float, float]], sides: int = 96) -> Json:
    """The mesh that a line of (radius, z) sweeps about the z axis."""
    vertices = [[r * math.cos(math.tau * side / sides), r * math.sin(math.tau * side / sides), z]
                for r, z in profile for side in range(sides)]
    triangles = []
    for ring, side in itertools.product(range(len(profile) - 1), range(sides)):
        a, b = ring * sides + side, ring * sides + (side + 1) % sides
        triangles += [[a, b, b + sides], [a, b + sides, a + sides]]
    return {"type": "mesh", "vertices": vertices, "triangles": triangles}


def plane(normal: list[int], offset: float, **keys: Any) -> Json:
    return {"motion": "static", "shape": {"type": "plane", "normal": normal, "offset": offset}, **MATERIAL, **keys}


SILO_OPENS = 0.5


def silo(count: int) -> Machine:
    """For 3,000 beads it is 48 mm wide, with a 20 mm outlet at z = 0. It keeps its proportions for other counts."""
    scale = math.pow(count / 3000, 1 / 3)
    radius, outlet = 0.024 * scale, 0.010 * scale
    taper = math.tan(math.radians(30))
    shoulder = (radius - outlet) / taper
    beads = stack_beads(count, radius, 0,
                        lambda x, y, z: math.hypot(x, y) + 0.003 < min(radius, outlet + z * taper - 0.001))
    top, bottom, seconds = beads[-1][2] + 0.01, -0.02, SILO_OPENS + 0.8
    wall = "granular " + CONTACT_LAW.format(FRICTION)
    box = [-2 * radius, 2 * radius, -2 * radius, 2 * radius, bottom, top]
    return Machine(beads, radius, seconds, {
        "bodies": [{"motion": "static", "shape": lathe([(outlet, 0), (radius, shoulder), (radius, top)]), **MATERIAL},
                   plane([0, 0, 1], 0, name="gate")],
        "timeline": [{"time": SILO_OPENS, "remove": "gate"}],
        "sinks": [{"region": {"min": box[::2], "max": box[1::2]}, "outside": True}],
    }, box, f"""
region cone cone z 0 0 {outlet} {radius} 0 {shoulder} open 1 open 2
fix cone all wall/gran/region {wall} region cone
fix bin all wall/gran {wall} zcylinder {radius}
fix gate all wall/gran {wall} zplane 0 NULL
run {steps_of(SILO_OPENS)}
unfix gate
run {steps_of(seconds - SILO_OPENS)}
""")


def drum(count: int) -> Machine:
    """It lies along x, between frictionless ends. It is a third full, and turns at a Froude number of 0.05."""
    radius = 0.045 * math.pow(count / 3000, 1 / 3)
    half_length = 0.6 * radius
    spin = math.sqrt(0.05 * 9.81 / radius)
    beads = stack_beads(count, radius, -radius,
                        lambda x, y, z: abs(x) + 0.0021 < half_length and math.hypot(y, z) + 0.003 < radius)
    seconds = 1.5
    shell: Json = {"motion": "kinematic", "shape": lathe([(radius, -radius), (radius, radius)]), **MATERIAL,
                   "orientation": [0, math.sqrt(0.5), 0, math.sqrt(0.5)], "angular_velocity": [spin, 0, 0]}
    ends = [plane([side, 0, 0], -half_length, friction=0) for side in (1, -1)]
    return Machine(beads, radius, seconds, {"bodies": [shell, *ends]}, [-1.1 * radius, 1.1 * radius] * 3, f"""
variable turn equal {spin}*step*dt
region shell cylinder x 0 0 {radius} {-radius} {radius} rotate v_turn 0 0 0 1 0 0
fix shell all wall/gran/region granular {CONTACT_LAW.format(FRICTION)} region shell
fix ends all wall/gran granular {CONTACT_LAW.format(0)} xplane {-half_length} {half_length}
run {steps_of(seconds)}
""")
