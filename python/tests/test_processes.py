"""Threads, forks and the end of the process."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import roost


def run(script):
    """In a new process, which must end quietly."""
    code = "import os, threading, numpy as np, roost\n" + textwrap.dedent(script)
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", code], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_threads_share_a_container(lib):
    table, names = roost.HashMap("i8", "i8", device=lib.device), roost.HashSet("i8", device=lib.device)

    def work(thread):
        with lib.stream():
            for turn in range(10):
                keys = lib.put(np.arange(1000 * turn, 1000 * turn + 3000))
                table.accumulate(keys, 1)
                assert lib.get(table.find(keys))[1].all()
                names.ids(keys) if thread else names.insert(keys)
                table.shrink() if thread else table.copy()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert table.find(range(12_000))[0].sum() == 4 * 10 * 3000
    assert sorted(names.ids(range(12_000))[0]) == list(range(12_000))


def test_a_call_releases_the_gil():
    # With so long an interval, the other thread runs only if a call lets it.
    script = """
        import sys
        x, go, ran = np.arange(1 << 16), threading.Event(), []
        roost.sort(x)
        threading.Thread(target=lambda: (go.wait(), ran.append(True))).start()
        sys.setswitchinterval(1000)
        go.set()
        print(any(roost.sort(x) is None or ran for _ in range(10_000)))
    """
    assert run(script) == ["True"]


def test_a_forked_worker_uses_containers_that_were_busy():
    script = """
        roost.set_num_threads(3)
        table, keys, stop = roost.HashMap("i8", "i8"), np.arange(200_000), threading.Event()
        table.insert(keys, 0)
        def churn():
            while not stop.is_set():
                table.accumulate(keys, 1)
        threading.Thread(target=churn).start()
        for _ in range(5):
            if os.fork() == 0:
                table.accumulate(keys, 1)
                os._exit(len(roost.unique(table.find(keys)[0])))
            print(os.waitstatus_to_exitcode(os.wait()[1]))
        stop.set()
    """
    assert run(script) == ["1"] * 5


def test_cuda_raises_in_a_forked_worker():
    script = """
        table = roost.HashSet("i8", device="cuda")
        if os.fork() == 0:
            try:
                table.insert([1])
            except roost.DeviceError:
                del table
                os._exit(len(roost.unique([1, 2, 1])))
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert run(script) == ["2"]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_process_ends_quietly(device):
    script = f"""
        import sys
        table, kept = roost.HashSet("i8", device="{device}"), roost.unique([1])
        table.insert([1])
        sys.cycle = [table.view(), kept, sys]
        print("torch" in sys.modules)
    """
    assert run(script) == ["False"]
