"""Threads, signals and processes. Whatever could hang does so in a child, which has a time limit."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import scree

PRELUDE = """
import os, signal, sys, threading
import numpy as np, scree
world = scree.World(gravity=(0, 0, 0), sleep=False)
balls = world.add_body(scree.Sphere(), position=2 * np.mgrid[:12, :12, :12].T, velocity=(1, 0, 0))
ball = balls.flat[0]
def wait_for_motion():
    while world.position(ball)[0] == 0:
        pass
"""


def output_of(code):
    done = subprocess.run([sys.executable, "-c", PRELUDE + code], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_ctrl_c_stops_an_endless_step_and_the_world_goes_on():
    """The other thread can send the signal only if the step has let go of the GIL, and takes turns at the world."""
    assert output_of("""
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=lambda: (wait_for_motion(), os.kill(os.getpid(), signal.SIGINT))).start()
try:
    world.step(0.25, steps=10**15)
except KeyboardInterrupt:
    before = world.position(ball)[0]
    world.step(0.25)
    print(world.position(ball)[0] - before)
""") == "0.25\n"


def test_python_runs_during_a_single_step():
    """With this switch interval, the other thread gets the GIL only when the main one gives it up."""
    assert output_of("""
sys.setswitchinterval(1000)
world.add_body(scree.Sphere(), position=2 * np.mgrid[:12, :12, :12].T + 0.5)
go, seen = threading.Event(), []
threading.Thread(target=lambda: (go.wait(), seen.append("ran"))).start()
go.set()
for _ in range(100):
    if not seen:
        world.step(0.01, substeps=100)
print(seen)
""") == "['ran']\n"


def test_the_process_can_exit_while_a_daemon_thread_steps():
    assert output_of("""
def forever():
    while True:
        world.step(0.01)
threading.Thread(target=forever, daemon=True).start()
wait_for_motion()
print("done")
""") == "done\n"


def test_a_forked_child_can_step():
    assert output_of("""
import multiprocessing, warnings
warnings.simplefilter("ignore", DeprecationWarning)
def advance(copy):
    copy.step(0.01, steps=5)
    return copy.state_hash()
world.step(0.01, steps=5)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(advance, [world]) == advance(world))
""") == "True\n"


def test_children_that_are_forked_while_a_thread_steps_can_step():
    assert output_of("""
import multiprocessing, warnings
warnings.simplefilter("ignore", DeprecationWarning)
def forever():
    while True:
        world.step(0.01, steps=3)
def advance():
    world.step(0.01)
    fresh = scree.World(threads=2)
    fresh.restore(world.snapshot())
    fresh.step(0.01)
    return float(np.ptp(fresh.position(balls)[:, 0, 0, 0]))
threading.Thread(target=forever, daemon=True).start()
wait_for_motion()
for _ in range(5):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.apply_async(advance).get(timeout=60) == 0
print("done")
""") == "done\n"


def test_a_child_that_is_forked_in_a_call_with_no_end_raises(tmp_path):
    assert output_of(f"""
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
path = {str(tmp_path / "pipe")!r}
os.mkfifo(path)
loader = threading.Thread(target=scree.load_scene, args=[path])
loader.start()
with open(path, "w") as pipe:
    if os.fork() == 0:
        try:
            world.step(0.01)
        except scree.Error as error:
            print("spawn" in str(error), flush=True)
        os._exit(0)
    os.wait()
    pipe.write("{{}}")
loader.join()
""") == "True\n"


def test_threads_that_share_a_world_see_only_whole_calls(space):
    flock = space.add_body(scree.Sphere(), position=2 * np.mgrid[:1, :20, :20].T, velocity=(1, 0, 0))
    grain = space.add_shape(scree.Sphere())

    def edit(height):
        for _ in range(100):
            added = space.add_body(grain, position=np.outer(np.arange(200), (0.9, 0, 0)) + (0, height, 0))
            assert np.ptp(space.position(flock)[..., 0]) == 0
            assert len(space.overlap_box((-99, height - 9, -99), (999, height + 9, 99))) == 200
            space.snapshot()
            space.remove_body(added)

    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(edit, height) for height in (-100, -200)]
        jobs += [pool.submit(lambda: [space.step(1 / 64) for _ in range(128)]) for _ in range(2)]
    for job in jobs:
        job.result()
    assert space.body_count == flock.size and (space.position(flock)[..., 0] == 4).all()
