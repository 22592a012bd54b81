"""Signals, time limits, bad checkpoints, contested folders and full disks."""

import contextlib
import os
import resource
import signal
import subprocess
import zlib

import h5py
import pytest
from harness import PHENOTYPE, PRERANKED, SETS, permsea
from jobs import (
    ENDLESS,
    PLAIN,
    STOPPED,
    resumed_from,
    saved,
    start,
    table,
    undisturbed,
    wait_until,
)

SIGNALS = [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
@pytest.mark.parametrize("ranks", [None, 3], ids=["alone", "to the last of three ranks"])
def test_a_signal_stops_the_run_with_a_checkpoint(number, ranks, tmp_path):
    with start(*ENDLESS, "--out", tmp_path, ranks=ranks) as job:
        job.wait_for_work()
        os.kill(job.ranks()[-1], number)
        assert job.status() == STOPPED
        assert job.said.count("stopped on a signal, with a checkpoint") == 1
    assert set(contents(tmp_path)) == {"checkpoint.h5"}
    assert saved(tmp_path) > 0


# PoCL's compiler installs handlers of its own, and `auto` loads it too.
@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
@pytest.mark.parametrize("device", ["opencl", "auto"])
def test_a_driver_does_not_swallow_a_signal(number, device, tmp_path):
    args = [*PRERANKED, "--permutations", "1e12", "--device", device]
    with start(*args, "--checkpoint-every", "0.1", "--out", tmp_path) as job:
        job.wait_for((tmp_path / "checkpoint.h5").exists)
        job.process.send_signal(number)
        assert job.status() == STOPPED


@contextlib.contextmanager
def stuck_reading(folder, *flags):
    """A run whose list is a pipe that never ends."""
    pipe = folder / "ranks.rnk"
    os.mkfifo(pipe)

    def writing_end():
        with contextlib.suppress(OSError):  # until the run has opened the other
            return open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "w")

    with start("preranked", "--ranks", pipe, *SETS, *flags) as job, wait_until(writing_end):
        yield job


def test_a_second_interrupt_ends_the_rank_at_once(tmp_path):
    with stuck_reading(tmp_path, "--out", tmp_path / "out") as job:
        job.process.send_signal(signal.SIGINT)
        with pytest.raises(subprocess.TimeoutExpired):
            job.process.wait(1)
        job.process.send_signal(signal.SIGINT)
        assert job.status() == -signal.SIGINT


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_a_signal_ends_a_run_that_waits_on_a_pipe(number, tmp_path):
    with stuck_reading(tmp_path, "--out", tmp_path / "out") as job:
        job.process.send_signal(number)
        assert job.status() == STOPPED
        assert "while the inputs were being read" in job.said


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_a_command_with_nothing_to_save_ends_at_the_first_signal(number, tmp_path):
    with stuck_reading(tmp_path, "--check") as job:
        job.process.send_signal(number)
        assert job.status() == -number


# Open MPI 4.1's mpirun does not pass on SIGUSR1.
@pytest.mark.parametrize("number", SIGNALS[:2], ids=lambda number: number.name)
def test_a_signal_to_mpirun_leaves_a_checkpoint(number, tmp_path):
    with start(*ENDLESS, "--out", tmp_path, ranks=2) as job:
        job.wait_for_work()
        job.process.send_signal(number)
        assert job.status() != 0
        wait_until(lambda: not job.ranks())
    assert saved(tmp_path) > 0


@pytest.mark.parametrize(
    "args",
    [[*PRERANKED, "--permutations", "2e5"], [*PHENOTYPE, "--permutations", "12000"]],
    ids=["preranked", "phenotype"],
)
def test_runs_cut_by_time_limits_on_any_device_add_up_to_one_left_alone(args, tmp_path):
    out = tmp_path / "cut"
    found = []
    for ranks, device in [(None, "cpu"), (3, "none,opencl,cpu"), (2, "cpu")]:
        flags = ["--device", device, "--time-limit", "0.01", "--out", out]
        done = permsea(*args, *flags, ranks=ranks, status=STOPPED)
        assert done.stderr.count("stopped at the time limit") == 1
        assert not (out / "results.tsv").exists()
        found.append(resumed_from(done.stderr))
    found.append(resumed_from(permsea(*args, "--device", "cpu", "--out", out).stderr))
    assert 0 == found[0] < found[1] < found[2] < found[3]
    assert table(out) == undisturbed(tmp_path / "alone", *args)


def test_the_timer_renews_the_checkpoint_while_the_run_goes_on(tmp_path):
    checkpoint = tmp_path / "checkpoint.h5"
    with start(*ENDLESS, "--out", tmp_path, "--checkpoint-every", "0.05") as job:
        job.wait_for(checkpoint.exists)
        first = checkpoint.read_bytes()
        job.wait_for(lambda: checkpoint.read_bytes() != first)
    later = saved(tmp_path)
    checkpoint.write_bytes(first)
    assert 0 < saved(tmp_path) < later


def flip_a_bit(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)


def raise_the_version(file):
    file.write_bytes(file.read_bytes()[: -len("crc32:01234567")])
    with h5py.File(file, "r+") as opened:
        opened.attrs["format_version"] = 999
    data = file.read_bytes()
    file.write_bytes(data + b"crc32:%08x" % zlib.crc32(data))


@pytest.mark.parametrize(
    ("spoil", "flags", "cause"),
    [
        (flip_a_bit, [], "its checksum does not match"),
        (lambda file: os.truncate(file, file.stat().st_size // 2), [], "it was cut short"),
        (lambda file: file.write_bytes(b""), [], "it was cut short"),
        (raise_the_version, [], "999"),
        (None, ["--seed", "12"], "written with --seed 1, but this run has --seed 12"),
        (None, ["--weight", "0"], "written with --weight 1, but this run has --weight 0"),
    ],
    ids=["a flipped bit", "cut in half", "empty", "from the future", "seed", "weight"],
)
def test_a_checkpoint_that_does_not_fit_is_refused_with_the_cause(spoil, flags, cause, tmp_path):
    saved(tmp_path)
    if spoil:
        spoil(tmp_path / "checkpoint.h5")
    before = contents(tmp_path)
    refused = permsea(*ENDLESS, *flags, "--out", tmp_path, status=2)
    assert refused.stderr.count(f"error: {tmp_path}/checkpoint.h5") == 1
    assert cause in refused.stderr
    assert contents(tmp_path) == before
    assert saved(tmp_path, [*ENDLESS, *flags, "--overwrite"]) == 0


def test_a_job_requeued_with_overwrite_keeps_its_own_work(tmp_path):
    permsea(*PRERANKED, *PLAIN, "--seed", "5", "--out", tmp_path)
    assert saved(tmp_path, [*ENDLESS, "--overwrite"]) == 0
    assert saved(tmp_path, [*ENDLESS, "--overwrite"]) > 0


def test_overwrite_repeats_a_finished_run_once_however_often_it_is_requeued(tmp_path):
    args = [*PRERANKED, "--permutations", "30000", *PLAIN, "--overwrite"]
    permsea(*args, "--out", tmp_path)
    assert 0 == saved(tmp_path, args) < saved(tmp_path, args) < saved(tmp_path, args)


def test_a_folder_takes_one_job_at_a_time_and_a_killed_job_frees_it(tmp_path):
    short = [*PRERANKED, *PLAIN, "--out", tmp_path, "--overwrite"]
    with start(*ENDLESS, "--out", tmp_path) as job:
        job.wait_for_work()
        for _ in range(2):  # a refused job must not take the lock away with it
            assert "is in use by another permsea job" in permsea(*short, status=2).stderr
        assert job.process.poll() is None
    assert (tmp_path / ".permsea-lock").exists()
    permsea(*short)
    assert not list(tmp_path.glob(".*"))


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True, check=False).returncode != 0:
        pytest.skip("needs the right to mount a small file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("room", [0, 300_000], ids=["for nothing", "for a checkpoint only"])
def test_a_full_disk_is_reported_and_harms_no_earlier_file(room, small_disk, tmp_path):
    out, filler = small_disk / "out", small_disk / "filler"
    permsea(*PRERANKED, "--permutations", "1000", "--out", out)
    before = contents(out)
    disk = os.statvfs(small_disk)
    filler.write_bytes(bytes(disk.f_bavail * disk.f_frsize - room))

    longer = [*PRERANKED, "--permutations", "2000"]
    failed = permsea(*longer, *PLAIN, "--out", out, ranks=2, status=1)
    assert failed.stderr.count("No space left on device") == 1
    assert "HDF5" not in failed.stderr
    after = contents(out)
    assert (after.pop("checkpoint.h5") == before.pop("checkpoint.h5")) == (room == 0)
    assert after == before

    filler.unlink()
    assert resumed_from(permsea(*longer, "--out", out).stderr) == (2000 if room else 1000)
    assert table(out) == undisturbed(tmp_path / "alone", *longer)


def test_a_file_size_limit_is_an_error_and_not_a_crash(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    failed = permsea(*PRERANKED, *PLAIN, "--out", tmp_path, preexec_fn=limit, status=1)
    assert "File too large" in failed.stderr
    assert not contents(tmp_path)
