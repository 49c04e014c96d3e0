import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from symstein import InputError
from symstein.worker import OverLimit, run_limited, spread

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and sets Linux's limits")
# One multiplication after another, in C: no signal handler or other thread gets a turn.
ENDLESS = (pow, 9, 9**9)


def pid():
    return run_limited(os.getpid, timeout=60)


def ends(process):
    for _ in range(600):
        try:
            if Path(f"/proc/{process}/stat").read_text().split()[2] == "Z":
                return True
        except OSError:
            return True
        time.sleep(0.05)
    return False


def test_one_worker_serves_call_after_call_and_survives_errors():
    first = pid()
    with pytest.raises(ZeroDivisionError):
        run_limited(divmod, 1, 0, timeout=60)
    assert run_limited(print, "noise", timeout=60) is None
    assert run_limited("math:gcd", 12, 18, timeout=60) == 6
    assert pid() == first != os.getpid()


@on_linux
def test_a_call_that_cannot_be_interrupted_is_killed():
    first = pid()
    with pytest.raises(OverLimit, match=r"time limit of 0\.2 s"):
        run_limited(*ENDLESS, timeout=0.2)
    assert not Path(f"/proc/{first}").exists()
    assert pid() != first


def test_an_answer_in_hand_outlives_a_call_that_hangs():
    work = "from symstein.worker.serving import interim; interim('proved'); 9**9**9"
    with pytest.raises(OverLimit) as caught:
        run_limited(exec, work, timeout=1)
    assert caught.value.partial == "proved"


def test_a_program_without_standard_input_has_workers(script):
    source = (
        "import os, symstein.worker as w; os.close(0); print(w.run_limited(abs, -7, timeout=60))"
    )
    assert script(source) == ["7"]


@on_linux
def test_memory_is_capped():
    with pytest.raises(OverLimit, match="1 GB"):
        run_limited(bytearray, 2**30 + 1, timeout=60)


@on_linux
def test_a_worker_with_full_caches_is_replaced():
    first = pid()
    run_limited(exec, "import sys; sys.kept = [object() for _ in range(3_000_000)]", timeout=60)
    assert pid() != first


def test_a_worker_that_dies_is_replaced():
    with pytest.raises(OverLimit, match="without an answer"):
        run_limited(os._exit, 1, timeout=60)
    os.kill(idle := pid(), signal.SIGKILL)
    assert pid() != idle
    assert ends(idle)


def test_threads_get_their_own_answers():
    def square(n):
        return run_limited(pow, n, 2, timeout=60)

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(square, range(60))) == [n * n for n in range(60)]
    assert list(spread(square, range(60))) == [n * n for n in range(60)]


def test_a_thread_goes_on_with_the_worker_that_it_had():
    with ThreadPoolExecutor(1) as other:
        nap = other.submit(run_limited, time.sleep, 0.2, timeout=60)
        mine = pid()
        nap.result()
    assert pid() == mine


def test_an_error_stops_the_calls_beside_it():
    def task(n):
        return run_limited(*((divmod, 1, 0) if n == 0 else (time.sleep, 3600)), timeout=3600)

    with pytest.raises(ZeroDivisionError):
        list(spread(task, range(20)))


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), None, "10", True])
def test_a_timeout_is_a_positive_number(timeout):
    with pytest.raises(InputError, match="timeout"):
        run_limited(abs, 1, timeout=timeout)


def test_importing_is_not_charged_to_the_call(script, tmp_path):
    (tmp_path / "slow.py").write_text("import time\ntime.sleep(1.5)\ndef f(): return 7\n")
    source = "from symstein.worker import run_limited\nprint(run_limited('slow:f', timeout=1))"
    assert script(source) == ["7"]


@on_linux
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_child_processes_have_workers_of_their_own(script, method):
    mine, theirs, mine_again = script(f"""
import multiprocessing, os
from symstein.worker import run_limited
def pid():
    return run_limited(os.getpid, timeout=60)
if __name__ == "__main__":
    print(pid(), flush=True)
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        print(pool.apply(pid))
    print(pid())
""")
    assert mine == mine_again != theirs
    assert ends(mine)
    assert ends(theirs)


@on_linux
@pytest.mark.parametrize(
    ("stop", "work", "timeout"),
    [
        (signal.SIGINT, "9**9**9", 3600),
        (signal.SIGTERM, "time.sleep(3600)", 3600),
        (signal.SIGKILL, "time.sleep(0); 9**9**9", 3600),
    ],
)
def test_a_busy_worker_ends_with_its_parent(tmp_path, stop, work, timeout):
    os.mkfifo(pipe := tmp_path / "pid")
    busy = f"import os, pathlib, time; pathlib.Path('{pipe}').write_text(str(os.getpid())); {work}"
    source = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"from symstein.worker import run_limited; run_limited(exec, {busy!r}, timeout={timeout})"
    )
    with subprocess.Popen([sys.executable, "-c", source], stderr=subprocess.DEVNULL) as parent:
        worker = pipe.read_text()
        parent.send_signal(stop)
    assert ends(worker)
