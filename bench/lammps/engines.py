"""Runs a machine in Scree or in LAMMPS, on one core, and reads back its beads at equal intervals."""
import csv
import json
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path

from machines import (CONTACT_LAW, DENSITY, FRAME_SECONDS, FRICTION, LAMMPS_STEP, MATERIAL, RADII, Bead, Machine,
                      steps_of)


@dataclass
class Run:
    frames: list[list[Bead]]
    cpu_seconds: float


def cpu_seconds_of(command: list[str], folder: Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run(command, cwd=folder, check=True)
    return used() - before


def run_scree(program: str, machine: Machine, folder: Path) -> Run:
    walls = machine.scene["bodies"]
    beads = [{"shape": str(radius), "position": position, "density": DENSITY, **MATERIAL}
             for *position, radius in machine.beads]
    (folder / "scene.json").write_text(json.dumps({
        **machine.scene, "version": 1, "gravity": [0, 0, -9.81], "steps": round(machine.seconds * 60),
        "shapes": {str(radius): {"type": "sphere", "radius": radius} for radius in RADII}, "bodies": walls + beads}))
    seconds = cpu_seconds_of([program, "run", "scene.json", "--quiet", "--threads", "1", "--state", "state.csv",
                              "--every", str(round(FRAME_SECONDS * 60))], folder)
    frames: dict[str, list[Bead]] = {}
    with open(folder / "state.csv", newline="") as file:
        for row in csv.DictReader(file):
            frame = frames.setdefault(row["step"], [])
            if (number := int(row["id"]) - len(walls)) >= 0:
                frame.append((float(row["x"]), float(row["y"]), float(row["z"]), machine.beads[number][3]))
    return Run(list(frames.values()), seconds)


def run_lammps(program: str, machine: Machine, folder: Path) -> Run:
    box = machine.lammps_box
    (folder / "beads.data").write_text("\n".join([
        "Glass beads", "", f"{len(machine.beads)} atoms", "1 atom types",
        *(f"{low} {high} {axis}lo {axis}hi" for axis, low, high in zip("xyz", box[::2], box[1::2])), "", "Atoms", "",
        *(f"{number} 1 {2 * r} {DENSITY} {x} {y} {z}" for number, (x, y, z, r) in enumerate(machine.beads, 1)), ""]))
    (folder / "in.lammps").write_text(f"""units si
atom_style sphere
boundary f f f
newton off
comm_modify vel yes
read_data beads.data
neighbor 0.0005 bin
neigh_modify delay 0
pair_style granular
pair_coeff * * {CONTACT_LAW.format(FRICTION)}
timestep {LAMMPS_STEP}
fix move all nve/sphere
fix fall all gravity 9.81 vector 0 0 -1
thermo_modify lost ignore
dump frames all custom {steps_of(FRAME_SECONDS)} frames.dump x y z radius
dump_modify frames format float %.9g
{machine.lammps_commands}""")
    seconds = cpu_seconds_of([program, "-in", "in.lammps", "-screen", "none"], folder)
    frames = []
    for text in (folder / "frames.dump").read_text().split("ITEM: TIMESTEP")[1:]:
        rows = (map(float, line.split()) for line in text.split("radius\n")[1].splitlines())
        frames.append([(x, y, z, radius) for x, y, z, radius in rows])
    return Run(frames, seconds)
