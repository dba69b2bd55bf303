"""Times the pour of examples/pour.py from Python and from C++, side by side, and checks their bits agree."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

import scree


def from_python(layers: NDArray[np.float64], threads: int) -> tuple[float, int]:
    start = time.process_time()
    world = scree.World(threads=threads)
    world.add_body(scree.Plane(), motion="static")
    grain = world.add_shape(scree.Sphere(0.05))
    for layer in layers:
        world.add_body(grain, position=layer, velocity=(0, -2, 0), rolling_friction=0.3)
        world.step(1 / 60, steps=4)
    world.step(1 / 60, steps=180)
    world.position(world.bodies())
    return time.process_time() - start, world.state_hash()


def from_cpp(program: str, layers: NDArray[np.float64], threads: int) -> tuple[float, int]:
    command = [program, str(layers.shape[0]), str(layers.shape[1]), str(threads)]
    start = os.times()
    digest = subprocess.check_output(command, input=layers.tobytes()).split()[1]
    end = os.times()
    return end.children_user + end.children_system - start.children_user - start.children_system, int(digest)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/python/compare", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("--spheres", type=int, default=100_000, help="in layers of 400 (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=3, help="default: %(default)s")
    options = parser.parse_args()
    if options.spheres < 400 or options.rounds < 1:
        parser.error("it takes at least 400 spheres and one round")

    nozzle = (np.mgrid[-10:10, :1, -10:10].reshape(3, -1).T + 0.5) * 0.12
    nozzle[:, 1] += 0.5 + 0.07 * options.spheres ** (1 / 3)
    layers = nozzle + np.random.default_rng(1).uniform(-0.01, 0.01, (options.spheres // len(nozzle), *nozzle.shape))
    # Side by side on one core, the two meet the same drift in the machine's speed.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    ratios = []
    for _ in range(options.rounds):
        with ThreadPoolExecutor() as pool:
            twin = pool.submit(from_cpp, options.program, layers, 1)
            python, python_hash = from_python(layers, 1)
            cpp, cpp_hash = twin.result()
        if cpp_hash != python_hash:
            sys.exit(f"The two piles differ: C++ ended on {cpp_hash:016x}, and Python on {python_hash:016x}.")
        print(f"C++ {cpp:.3f} s, Python {python:.3f} s", flush=True)
        ratios.append(python / cpp)
    ratio = statistics.median(ratios)
    print(f"{layers.size // 3:,} spheres, the same bits. The median of Python's CPU time over C++'s is {ratio:.3f}.")


if __name__ == "__main__":
    main()
