"""The build backend (PEP 517) that pip calls: it has CMake build and install the module, and packs the result.

The environment's CMAKE_ARGS go to CMake, and CMAKE_BUILD_PARALLEL_LEVEL sets the number of jobs. The build is made in a
temporary folder, unless the setting `build-dir` names one to keep.
"""

import base64
import csv
import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION = re.findall(r"project\(scree VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text("utf-8"))[0]
STEM = f"{PROJECT['name']}-{VERSION}"
# The first release of pybind11 for each Python.
PYBIND11 = {(3, 11): (2, 10), (3, 12): (2, 12), (3, 13): (2, 13)}.get(sys.version_info[:2], (3, 0))
SOURCES = ["CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml", "cmake", "core", "distributed", "docs",
           "bench", "examples", "io", "parallel", "python", "simd", "tools"]

Settings = dict[str, str] | None


def _pybind11_headers() -> Path | None:
    """The first include folder with a pybind11 that is new enough: one from pip, or else the system's."""
    from_pip = [Path(folder, "pybind11/include") for folder in sys.path]
    for folder in [*from_pip, Path(sys.prefix, "include"), Path("/usr/local/include"), Path("/usr/include")]:
        header = folder / "pybind11/detail/common.h"
        if header.is_file():
            numbers = re.findall(r"#define PYBIND11_VERSION_M(?:AJOR|INOR) (\d+)", header.read_text("utf-8"))
            if tuple(int(number) for number in numbers) >= PYBIND11:
                return folder
    return None


def _runs(program: str) -> bool:
    """One that pip installed may be on the PATH and yet not run under build isolation."""
    return bool(shutil.which(program)) and subprocess.run([program, "--version"], capture_output=True).returncode == 0


def _metadata() -> bytes:
    lines = ["Metadata-Version: 2.1", f"Name: {PROJECT['name']}", f"Version: {VERSION}",
             f"Summary: {PROJECT['description']}", f"License: {PROJECT['license']}",
             f"Requires-Python: {PROJECT['requires-python']}",
             *(f"Requires-Dist: {requirement}" for requirement in PROJECT["dependencies"]),
             "Description-Content-Type: text/markdown", "", (ROOT / PROJECT["readme"]).read_text("utf-8")]
    return "\n".join(lines).encode()


def _tag() -> str:
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    return f"{python}-{python}{getattr(sys, 'abiflags', '')}-{re.sub(r'[-.]', '_', sysconfig.get_platform())}"


def _install_module(build: Path, prefix: Path) -> None:
    options = ["-DCMAKE_BUILD_TYPE=Release", "-DBUILD_SHARED_LIBS=OFF", "-DSCREE_BUILD_PYTHON=ON",
               "-DSCREE_BUILD_TOOLS=OFF", "-DSCREE_BUILD_TESTS=OFF", "-DSCREE_INSTALL=OFF",
               f"-DPython_EXECUTABLE={sys.executable}"]
    if headers := _pybind11_headers():
        options.append(f"-DPYBIND11_INCLUDE_DIR={headers}")
    if _runs("ninja") and os.name != "nt" and "CMAKE_GENERATOR" not in os.environ:
        options.append("-GNinja")
    options += shlex.split(os.environ.get("CMAKE_ARGS", ""))
    if subprocess.run(["cmake", "-S", str(ROOT), "-B", str(build), *options]).returncode != 0:
        sys.exit("CMake could not configure Scree. If a library is missing, docs/python.md lists the packages; on "
                 "Debian or Ubuntu, `tools/setup --build --python` installs them.")
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
    for command in (["--build", str(build), "--config", "Release", "--target", "scree_python", "--parallel", jobs],
                    ["--install", str(build), "--component", "python", "--prefix", str(prefix)]):
        subprocess.run(["cmake", *command], check=True)


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    cmake = [] if _runs("cmake") else ["cmake>=3.22"]
    return cmake + ([] if _pybind11_headers() else [f"pybind11>={PYBIND11[0]}.{PYBIND11[1]}"])


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    """With this, pip finds a missing dependency before the long build and not after it."""
    folder = Path(metadata_directory, f"{STEM}.dist-info")
    folder.mkdir()
    (folder / "METADATA").write_bytes(_metadata())
    (folder / "WHEEL").write_bytes(
        f"Wheel-Version: 1.0\nGenerator: scree_backend\nRoot-Is-Purelib: false\nTag: {_tag()}\n".encode())
    shutil.copy(ROOT / "LICENSE", folder)
    return folder.name


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    name = f"{STEM}-{_tag()}.whl"
    with tempfile.TemporaryDirectory(prefix="scree-") as work:
        contents = Path(work, "wheel")
        _install_module(ROOT / (config_settings or {}).get("build-dir", Path(work, "build")), contents)
        record_name = prepare_metadata_for_build_wheel(str(contents)) + "/RECORD"
        record = io.StringIO()
        rows = csv.writer(record, lineterminator="\n")
        with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as wheel:
            for file in sorted(filter(Path.is_file, contents.rglob("*"))):
                inside = file.relative_to(contents).as_posix()
                digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).decode().rstrip("=")
                wheel.write(file, inside)
                rows.writerow([inside, f"sha256={digest}", file.stat().st_size])
            rows.writerow([record_name, "", ""])
            wheel.writestr(record_name, record.getvalue())
    return name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    name = f"{STEM}.tar.gz"
    with tarfile.open(Path(sdist_directory, name), "w:gz", format=tarfile.PAX_FORMAT) as archive:
        for source in SOURCES:
            archive.add(ROOT / source, f"{STEM}/{source}", filter=lambda it: None if "__pycache__" in it.name else it)
        metadata = _metadata()
        entry = tarfile.TarInfo(f"{STEM}/PKG-INFO")
        entry.size = len(metadata)
        archive.addfile(entry, io.BytesIO(metadata))
    return name
