"""An error's code says what kind of failure it is."""

import pickle

import pytest

import scree


def error_of(call, *arguments, **keywords):
    with pytest.raises(scree.Error) as caught:
        call(*arguments, **keywords)
    return caught.value


def test_errors_have_codes(world, tmp_path):
    floor, ball = world.bodies()[0], world.add_body(scree.Sphere(1))
    world.remove_body(ball)
    assert error_of(world.add_body, scree.Sphere(-1)).code == "bad_value"
    assert error_of(world.set_gravity, (1, 2)).code == "bad_value"
    assert error_of(world.position, [floor, ball]).code == "stale_handle"
    assert error_of(world.set_state, floor, velocity=(1, 0, 0)).code == "unsuitable"
    (tmp_path / "bad.snap").write_bytes(b"no checkpoint")
    (tmp_path / "bad.json").write_text("{")
    assert error_of(scree.load_checkpoint, tmp_path / "bad.snap").code == "bad_file"
    assert error_of(scree.load_scene, tmp_path / "bad.json").code == "bad_file"


def test_an_error_keeps_its_code_on_the_way_to_another_process(world):
    floor = world.bodies()[0]
    world.remove_body(floor)
    error = error_of(world.wake, floor)
    copy = pickle.loads(pickle.dumps(error))
    assert (copy.code, str(copy)) == ("stale_handle", str(error))
