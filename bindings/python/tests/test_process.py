"""The package as a guest in its caller's process."""

import multiprocessing
import os
import pty
import re
import select
import signal
import subprocess
import sys
import termios
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import permsea
import support
from support import INSTALLED, QUICK, RANKS, ROOT, SETS

SCORES = support.scores()


def analyse(seed=1, **options):
    return permsea.preranked(SCORES, SETS, seed=seed, **QUICK | options)


def test_threads_and_forked_workers_give_the_same_results():
    alone = [analyse(seed).table for seed in (1, 2)]
    with ThreadPoolExecutor(2) as threads:
        in_threads = list(threads.map(analyse, (1, 2)))
    with multiprocessing.get_context("fork").Pool(2) as workers:
        in_workers = workers.map_async(analyse, (1, 2)).get(60)
        with pytest.raises(permsea.InputError, match="seed"):
            workers.apply_async(analyse, (-1,)).get(60)
    for results in (in_threads, in_workers):
        assert all(result.table.equals(table) for result, table in zip(results, alone, strict=True))
    assert not alone[0].equals(alone[1])


def test_opencl_gives_the_cpus_numbers_and_a_fork_does_not_hang_on_it():
    assert analyse(device="opencl", refine=False).table.equals(analyse(refine=False).table)
    with multiprocessing.get_context("fork").Pool(1) as worker:
        with pytest.raises(permsea.RunError, match="spawn"):
            worker.apply_async(analyse, kwds={"device": "opencl"}).get(60)


def test_a_long_run_shows_a_bar_and_ctrl_c_ends_it_and_its_threads():
    script = f"""if True:
        import permsea, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
        try:
            permsea.preranked({str(RANKS)!r}, {str(SETS)!r}, permutations=1e12, device="cpu")
        except KeyboardInterrupt:
            for thread in set(threading.enumerate()) - {{threading.main_thread()}}:
                thread.join()
            print(len(permsea.preranked({str(RANKS)!r}, {str(SETS)!r}, permutations=9).table))
    """
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    child = subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=terminal
    )
    try:
        shown = b""
        while not re.search(rb"permutations: +0%.*/1\.00T", shown):
            assert select.select([screen], [], [], 60)[0], shown
            shown += os.read(screen, 4096)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == b"150\n"
    finally:
        child.kill()
        os.close(screen)
        os.close(terminal)


def test_the_wheel_needs_nothing_of_the_machine_but_its_c_and_cpp_libraries():
    packages = Path(permsea.__file__).parents[1]
    for file in (permsea._core.__file__, packages / "permsea_command/permsea"):
        listed = subprocess.check_output(["ldd", file], text=True)
        found = re.findall(r"(\S+?)\.so\S* => (\S+)", listed)
        outside = {name for name, path in found if not path.startswith(str(packages))}
        assert outside <= {"libc", "libm", "libstdc++", "libgcc_s", "libz", "libresolv"}
        assert "hdf5" in listed and "libmpi" not in listed


def test_the_command_is_installed_with_the_packages_version():
    for words in ([INSTALLED], [sys.executable, "-m", "permsea"]):
        printed = subprocess.check_output([*words, "--version"], text=True)
        assert printed == f"permsea {permsea.__version__}\n"
    assert subprocess.run([INSTALLED, "preranked"], capture_output=True).returncode == 2


def test_every_flag_that_shapes_a_result_is_an_argument():
    of_the_command = {"out", "overwrite", "check", "config", "no_report", "help", "simd"}
    of_the_command |= {"checkpoint_every", "time_limit", "link_timeout", "kernel_shape"}
    of_the_command |= {"device_timeout", "compact", "verbose"}
    for function in (permsea.preranked, permsea.phenotype, permsea.model, permsea.score):
        usage = subprocess.check_output([INSTALLED, function.__name__, "--help"], text=True)
        flags = {flag.replace("-", "_") for flag in re.findall(r"(?m)^  --([a-z-]+)", usage)}
        assert "seed" in flags
        flags -= {"group", "samples"} if function is permsea.score else set()
        # None stands for a default, so only the lack of data is left to complain of.
        with pytest.raises(TypeError, match="not NoneType|missing its argument"):
            function(**dict.fromkeys(flags - of_the_command))


def test_the_examples_of_the_manual_run(tmp_path, monkeypatch):
    examples = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text())
    (tmp_path / "inputs").symlink_to(ROOT / "inputs")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples:
        exec(example, names)
    planted = support.read_table(ROOT / "inputs/truth.tsv")["set"]
    assert names["result"].table["set"][0] in set(planted)
    assert (tmp_path / "run/report.html").exists()
