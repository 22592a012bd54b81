"""Libraries that are preloaded into permsea, to make PoCL play another OpenCL device."""

import functools
import subprocess
import tempfile
from pathlib import Path

import h5py
from harness import permsea

LIBRARIES = tempfile.TemporaryDirectory()
# Gives a stand-in GPU the kernels of a CPU device, which PoCL builds in seconds and not minutes.
QUICK_KERNELS = ["--kernel-shape", "solo=1"]


def build_library(path, source):
    compiler = ["cc", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-xc", "-", "-o", path]
    subprocess.run(compiler, input=source, text=True, check=True)


@functools.cache
def preloading(name):
    library = Path(LIBRARIES.name) / f"{name}.so"
    build_library(library, Path(__file__).with_name(f"{name}.c").read_text())
    return ["env", f"LD_PRELOAD={library}"]


def fault(name, *more):
    """The wrapper that makes every OpenCL device fail in the named way."""
    return [*preloading("faulty_device"), f"FAULT={name}", *more]


def beside_a_cpu(args, out, wrapper):
    """Runs a CPU rank and an OpenCL rank. Returns the messages, and the latter's permutations."""
    flags = ["--device", "cpu,opencl", "--threads", "1", "--out", out]
    said = permsea(*args, *flags, ranks=2, wrapper=wrapper).stderr
    assert said.count("rank 1 lost its device") == 1
    assert "The other ranks take over" in said
    with h5py.File(out / "results.h5") as file:
        assert file["run/device"].asstr()[1].endswith("(failed)")
        assert any("lost its device" in line for line in file["run/notices"].asstr())
        return said, file["run/permutations"][1]
