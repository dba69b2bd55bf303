from pathlib import Path

import pytest

import scree


@pytest.fixture(scope="session")
def root():
    checkout = Path(__file__).resolve().parents[2]
    assert checkout / "python" not in Path(scree.__file__).resolve().parents, "the tests are meant for an install"
    return checkout


@pytest.fixture
def space():
    return scree.World(gravity=(0, 0, 0), sleep=False)


@pytest.fixture
def world():
    """Its first body is a floor at y = 0."""
    made = scree.World()
    made.add_body(scree.Plane(), motion="static")
    return made
