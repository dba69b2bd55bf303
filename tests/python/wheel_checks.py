"""What must hold when the package was installed from a wheel. .ci/pip runs these; CTest does not."""

import importlib.metadata
import json
import re
import subprocess
import sys
from pathlib import Path

import scree

PACKAGE = Path(scree.__file__).resolve().parent
RUNTIME = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")

# It uses each bundled library, since some load others only when they are first called.
PROGRAM = """
import json, sys
import numpy

def mapped():
    with open("/proc/self/maps") as maps:
        return {line.split(maxsplit=5)[5].strip() for line in maps if ".so" in line}

before = mapped()
import scree

world = scree.World(threads=2)
world.add_body(scree.Plane(), motion="static")
cube = scree.Hull(numpy.mgrid[0:2, 0:2, 0:2].reshape(3, -1).T)
cubes = world.add_body(cube, position=numpy.mgrid[0:80:2, 1:2, 0:80:2].reshape(3, -1).T)
world.step(1 / 60)
for path in sys.argv[1:]:
    assert scree.load_scene(path).world.body_count > 0
print(json.dumps(sorted(mapped() - before)))
"""


def test_it_loads_no_library_from_outside_but_the_c_and_cpp_runtimes(root, tmp_path):
    (tmp_path / "table.csv").write_text("x,y,z,radius\n0,0,0,1\n", encoding="utf-16")
    (tmp_path / "table.json").write_text(json.dumps({"version": 1, "tables": [{"file": "table.csv"}]}))
    command = [sys.executable, "-I", "-c", PROGRAM, "table.json", root / "examples/seesaw.gltf"]
    output = subprocess.run(command, cwd=tmp_path, env={}, check=True, stdout=subprocess.PIPE).stdout
    mapped = {Path(file) for file in json.loads(output)}

    outside = {file for file in mapped if PACKAGE not in file.parents and "lib-dynload" not in file.parts}
    assert not {file for file in outside if not RUNTIME.match(file.name)}
    bundled = set((PACKAGE / "libs").iterdir())
    assert bundled <= mapped
    assert {"libtbb", "libqhull_r"} <= {file.name.partition(".")[0] for file in bundled}
    assert not {file for file in bundled if RUNTIME.match(file.name)}


def test_it_has_the_licence_of_each_library_that_it_holds():
    folders = {folder.name: "".join(file.read_text() for file in folder.iterdir())
               for folder in (PACKAGE / "licenses").iterdir()}
    phrases = {"tbb": "TERMS AND CONDITIONS FOR USE", "qhull": "C.B. Barber", "icu": "Third-Party Software Licenses",
               "csv": "GNU LESSER GENERAL PUBLIC LICENSE", "tinygltf": "Syoyo Fujita", "stb": "Sean Barrett",
               "xsimd": "Johan Mabille", "nlohmann": "Niels Lohmann", "pybind11": "Wenzel Jakob"}
    for library, phrase in phrases.items():
        assert any(library in name and phrase in text for name, text in folders.items()), library
    for file in (PACKAGE / "libs").iterdir():
        assert any(library in file.name for library in phrases), f"{file.name} needs a phrase above"


def test_its_metadata_has_the_engines_version_and_licence():
    assert importlib.metadata.version("scree") == scree.__version__
    assert importlib.metadata.distribution("scree").read_text("licenses/LICENSE").startswith("MIT License")
