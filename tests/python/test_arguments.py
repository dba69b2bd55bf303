"""What calls accept, what they refuse and how they say so, and who owns the arrays."""

import array
import gc
import inspect
import re
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import scree

GRID = np.arange(12).reshape(4, 3)


def unaligned(values):
    return np.frombuffer(b"\0" + values.astype(float).tobytes(), float, offset=1).reshape(values.shape)


@pytest.mark.parametrize("positions", [
    GRID.tolist(), tuple(map(tuple, GRID)), list(GRID), [array.array("h", row) for row in GRID], memoryview(GRID),
    GRID.astype(np.float16), GRID.astype(np.uint8), GRID.astype(">f8"), GRID.astype(np.longdouble), GRID.astype(object),
    np.asfortranarray(GRID, float), GRID[::-1].astype(float)[::-1], np.repeat(GRID * 1.0, 2, axis=1)[:, ::2],
    unaligned(GRID), (row for row in GRID),
], ids=lambda value: type(value).__name__)
def test_any_container_dtype_and_stride_is_accepted(space, positions):
    assert_array_equal(space.position(space.add_body(scree.Sphere(), position=positions)), GRID)


def test_handles_may_be_in_any_container(space):
    bodies = space.add_body(scree.Sphere(), position=GRID)
    plain = bodies.tolist()
    for handles in (plain, bodies.astype(np.uint64), bodies.astype(">i8"), dict.fromkeys(plain).keys(), iter(plain)):
        assert_array_equal(space.position(handles), GRID)
    assert {plain[0]: "first"}[bodies[0]] == "first"
    assert np.append(bodies, plain[0]).dtype == bodies.dtype


def test_batches_broadcast_as_numpy_does():
    random = np.random.default_rng(3)
    for _ in range(60):
        world = scree.World(threads=1)
        shape = tuple(random.integers(0, 4, random.integers(0, 4)))
        smaller = tuple(size if random.random() < 0.5 else 1 for size in shape)[random.integers(0, len(shape) + 1):]
        position, velocity = random.random(shape + (3,)), random.integers(0, 9, smaller + (3,))
        bodies = world.add_body(scree.Box(), mass=np.ones(smaller), position=position, velocity=velocity)
        assert bodies.shape == world.mass(bodies).shape == shape and world.body_count == bodies.size
        assert_array_equal(world.position(bodies), position)
        assert_array_equal(world.velocity(bodies), np.broadcast_to(velocity, shape + (3,)))


def test_empty_lists_are_empty_batches(world):
    assert world.add_body(scree.Sphere(), position=[], motion=[]).shape == (0,)
    world.apply_force([], (1, 0, 0))
    world.remove_body([])
    assert world.position([]).shape == (0, 3) and world.properties([]).inertia.shape == (0, 3, 3)
    assert len(world.cast_ray([], (0, 1, 0))) == 0 and world.body_count == 1


def test_no_array_is_shared_with_the_world():
    world = scree.World()
    world.set_reports(contacts=True)
    start = np.array([(0, 0, 0), (0.9, 0, 0)])
    balls = world.add_body(scree.Sphere(), position=start)
    start[:] = world.position(balls)[:] = 77
    assert world.position(balls)[1, 0] == 0.9
    world.step(0.01)
    results = [world.bodies(), world.position(balls), world.contact_points().normal, world.contact_events().began]
    copies = [result.copy() for result in results]
    world.add_body(scree.Sphere(), position=np.mgrid[:9, :9, :9].T)
    world.step(0.01)
    del world
    gc.collect()
    for result, copy in zip(results, copies):
        assert result.size > 0
        assert_array_equal(result, copy)


BAD_CALLS = [
    ("w.add_body(s, position=np.zeros((3, 5)))", "position: must have shape (..., 3), got (3, 5)"),
    ("w.add_body(s, velocity=1)", "velocity: must have shape (..., 3), got ()"),
    ("w.add_body(s, inertia=[1, 2, 3])", "inertia: must have shape (..., 3, 3), got (3,)"),
    ("w.add_body(s, inertia=GRID[:3])", "inertia: must be finite and symmetric"),
    ("w.add_body(s, position=[(1, 2, 3), (1, 2)])", "position: its rows differ in length"),
    ("w.add_body(s, position=GRID, mass=[1, 2])", "mass: is a batch of shape (2,), but position is one of (4,)"),
    ("w.add_body(s, position=GRID, mass=np.ones((4, 1)))", "position: is a batch of shape (4,), but mass is one of"),
    ("w.add_body(s, position=[(0, 0, 0), (0, np.nan, 0)])", "position[1]: must be finite"),
    ("w.add_body(s, velocity=(1e300, 0, 0))", "velocity: must be finite"),
    ("w.add_body(s, friction=[[1, 1], [-2, 1]])", "friction[1, 0]: must not be negative, got -2"),
    ("w.add_body(scree.Box(), mass=-1)", "mass: must be positive, got -1"),
    ("w.add_body(s, motion='fixed')", "motion: must be one of 'dynamic', 'kinematic', 'static', got 'fixed'"),
    ("w.add_body(s, mask=-1)", "mask: must be a whole number from 0 to 4294967295, got -1"),
    ("w.add_body(s, group=[1, 1.5])", "group[1]: must be a whole number"),
    ("w.add_body(s, user_data=-1)", "user_data: must be a whole number"),
    ("w.add_body(s, sensor=2)", "sensor: must be True or False, got 2"),
    ("w.add_body(b)", "shape[0]: must be a handle from add_shape"),
    ("w.add_body(scree.Plane())", "motion: a body with a plane must be static or kinematic"),
    ("w.add_shape(scree.Sphere([1, 0]))", "radius[1]: must be positive"),
    ("w.add_shape(scree.Hull((1, 2, 3)))", "points: must be a list of values, got shape (3,)"),
    ("w.add_shape(scree.Mesh(GRID, [(0, 1, 9)]))", "triangles[0]"),
    ("w.add_shape(scree.HeightField([1, 2]))", "heights: must have shape (rows, columns), got (2,)"),
    ("w.add_shape(scree.Compound([s, 0]))", "shape[1]: "),
    ("w.remove_shape(s)", "shape: is still used by 4 bodies"),
    ("w.position(s)", "body: must be a handle from add_body"),
    ("w.position([b[0], 2])", "body[1]: must be a handle from add_body, got 2"),
    ("w.position(gone)", "body: handle"),
    ("w.remove_body([b[0], gone])", "body[1]: handle"),
    ("w.remove_body([b[0], b[0]])", "body[1]: is the same body as body[0]"),
    ("w.set_state(b[0], position=GRID)", "position: is a batch of shape (4,), but body is one of ()"),
    ("w.set_state(b, orientation=np.eye(4) * (1, 1, 1, 3))", "orientation[3]: must be a unit quaternion"),
    ("w.set_properties(b, motion='static', friction=[1, 1, 1, -1])", "friction[3]: must not be negative"),
    ("w.set_properties(b, mass=[1, 1, 1, 0])", "mass[3]: must be positive"),
    ("w.apply_impulse([b[0], gone], (1, 0, 0), point=(0, 0, 0))", "body[1]: handle"),
    ("w.apply_impulse(b[:2], [(1, 0, 0), (np.inf, 0, 0)], point=(0, 0, 0))", "impulse[1]: must be finite"),
    ("w.set_force(b, '', (1, 0, 0))", "name: "),
    ("w.set_gravity(GRID)", "gravity: must be one value, got shape (4, 3)"),
    ("w.add_joint(scree.HingeJoint((0, 0, 0)), None, b, anchor=GRID)", "axis[0]: must not be zero"),
    ("w.cast_ray(GRID, GRID * (GRID > 2))", "direction[0]: "),
    ("w.contact_points()", "reports.contacts: is off"),
    ("w.step(-1)", "dt: must be positive"),
    ("w.step(1, steps=-1)", "steps: must be from 0"),
    ("w.step(1, substeps=2**40)", "substeps: must be from 1 to 10000"),
    ("w.save_checkpoint('a\\0b')", "path: must not hold a null character"),
    ("scree.World(threads=-1)", "threads: must be from 0"),
]

WRONG_TYPES = [
    ("w.add_body(s, position='123')", "position: must be numbers, got str"),
    ("w.add_body(s, position=GRID * 1j)", "position: must be numbers, got an array of complex128"),
    ("w.add_body(s, position=(1, None, 3))", "position: must be numbers, got an array of object"),
    ("w.add_body(s, user_data=2**64)", "user_data: must be whole numbers of at most 64 bits"),
    ("w.add_body(scree.Sphere)", "shape: must be a handle from add_shape, got type"),
    ("w.add_shape(0.5)", "shape: must be a shape such as"),
    ("w.position(b * 1.0)", "body: must be a handle from add_body, got an array of float64"),
    ("w.position(b == b)", "body: must be a handle from add_body, got an array of bool"),
    ("w.apply_force(b, None)", "force: must be numbers, got NoneType"),
    ("w.add_joint('hinge', None, b[0], anchor=(0, 0, 0))", "kind: must be a joint"),
    ("w.add_joint(scree.HingeJoint(motor=(1, 2)), None, b[0], anchor=(0, 0, 0))", "motor: must be a scree.Motor"),
    ("w.cast_ray((0, 0, 0), (0, 1, 0), filter=1)", "filter: must be a scree.QueryFilter, got int"),
    ("w.step('1')", "dt: must be a number"),
    ("w.step(1, steps=1e3)", "steps: must be an int, got float"),
    ("w.restore(None)", "snapshot: must come from World.snapshot"),
]


@pytest.mark.parametrize("call, message", BAD_CALLS + WRONG_TYPES, ids=lambda text: text[:40])
def test_a_bad_call_names_the_place_and_changes_nothing(space, call, message):
    shape = space.add_shape(scree.Sphere())
    bodies = space.add_body(shape, position=GRID, velocity=(1, 2, 3))
    gone = space.add_body(shape)
    space.remove_body(gone)

    def everything():
        properties = vars(space.properties(bodies)).values()
        return space.state_hash(), space.joint_count, [each.tolist() for each in properties]

    before = everything()
    with pytest.raises(scree.Error if (call, message) in BAD_CALLS else TypeError, match="^" + re.escape(message)):
        eval(call, dict(w=space, s=shape, b=bodies, gone=gone, np=np, scree=scree, GRID=GRID))
    assert everything() == before


def test_random_arguments_raise_only_the_documented_errors(world):
    random = np.random.default_rng(4)
    shape = world.add_shape(scree.Box())
    bodies = world.add_body(shape, position=GRID)
    joint = world.add_joint(scree.HingeJoint(), None, bodies[0], anchor=(0, 0, 0))
    world.set_reports(contacts=True, bodies=True)
    values = [shape, bodies, bodies[1], joint, GRID, GRID[1], (0, 0, 0, 1), (0, 1), np.eye(3), [], [[]], None, 0, 1, -1,
              0.5, np.nan, np.inf, 2**63, 10**400, Fraction(1, 3), "static", "main", b"x", {}, object(),
              scree.Motor(1, 1), scree.Spring(None), scree.BallJoint(), scree.Sphere(None), scree.Mesh(None, None),
              scree.Material("a")]
    methods = [method for name, method in inspect.getmembers(world, inspect.ismethod)
               if not name.startswith(("_", "save", "remove", "step"))]
    passed = 0
    for method in random.choice(methods, 6000):
        arguments = {name: values[random.integers(len(values))]
                     for name, parameter in inspect.signature(method).parameters.items()
                     if parameter.default is parameter.empty or random.random() < 0.1}
        try:
            method(**arguments)
            passed += 1
        except (scree.Error, TypeError) as error:
            assert re.match(r"[\w.\[\], ]+: ", str(error)), (method.__name__, arguments)
    assert passed > 1000


@pytest.mark.parametrize("wrap", [list, iter, lambda values: np.array(values, dtype=object)])
@pytest.mark.parametrize("values", [[1, 2**63 + 1], [np.int64(1), np.uint64(2**60 + 1)]])
def test_large_and_small_whole_numbers_keep_every_bit(space, wrap, values):
    bodies = space.add_body(scree.Sphere(), user_data=wrap(values))
    assert space.properties(bodies).user_data.tolist() == [int(value) for value in values]


def test_choices_may_come_in_any_kind_of_string_array(space):
    for dtype in [str, object] + (["T"] if int(np.__version__.split(".")[0]) >= 2 else []):
        bodies = space.add_body(scree.Sphere(), motion=np.array(["static", "kinematic"], dtype=dtype))
        assert space.properties(bodies).motion.tolist() == ["static", "kinematic"]
        body = space.add_body(scree.Sphere(), motion=np.array("static", dtype=dtype))
        assert space.properties(body).motion == "static"
