"""The programs that permsea would give an AMD GPU compile for one. They are not run."""

import re
import subprocess

import pytest
from harness import PHENOTYPE, PRERANKED, ROOT, SETS, permsea
from stand_ins import fault, preloading
from test_perturb import cells, write_screen

MODEL = ["model", "--expression", ROOT / "inputs/counts.csv", "--design", "~condition", *SETS]
MODEL += ["--samples", ROOT / "inputs/samples.csv"]
SCORE = ["score", "--expression", ROOT / "inputs/expression.gct", *SETS]
# A long list with missing values, and sets too large to sort in registers.
LARGE = "--genes 24000 --samples 8 --missing 0.01 --sets 2 --planted 1 --min-size 9000"
AMD = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"]
AMD += ["-D__OPENCL_VERSION__=200"]  # as a driver would


def record(folder, args, out, cost_of_doubles=2):
    """Runs an analysis as far as its self-check, and returns the texts of all programs so far."""
    posing = [*preloading("recording_device"), f"RECORD={folder}"]
    posing += [f"COST_OF_DOUBLES={cost_of_doubles}"]
    done = permsea(*args, "--device", "gpu", "--out", folder / out, wrapper=posing, status=1)
    assert "failed its self-check" in done.stderr
    return {path.read_text() for path in folder.glob("*.cl")}


def record_programs(folder):
    """The programs of each kind of analysis, with fast doubles and with slow ones."""
    permsea("generate", *LARGE.split(), "--max-size", 9000, "--out", folder)
    large_sets = ["--sets", folder / "sets.gmt", "--max-size", 9000]
    large = ["phenotype", "--expression", folder / "expression.gct"]
    large += ["--classes", folder / "classes.cls"]
    runs = [
        PRERANKED,
        ["preranked", "--ranks", folder / "ranks.rnk", *large_sets],
        PHENOTYPE,
        [*large, *large_sets],
        MODEL,
        SCORE,
        [*SCORE, "--method", "ssgsea"],
        write_screen(folder / "screen", *cells()),
    ]
    # This leaves a checkpoint with only the refinement to do.
    refining = [*PRERANKED, "--device", "opencl", "--out", folder / str(len(runs))]
    permsea(*refining, wrapper=fault("refining"), status=1)
    for number, args in enumerate([*runs, PRERANKED]):
        record(folder, args, str(number))
    return record(folder, PRERANKED, "slow", 32) | record(folder, PHENOTYPE, "slow-too", 32)


def test_every_kernel_compiles_for_an_amd_gpu(tmp_path):
    compiled = set()
    for text in record_programs(tmp_path):
        options = text.partition("\n")[0].removeprefix("//").split()
        words = ["clang", *AMD, *options, "-O1", "-S", "-o", "-", "-xcl", "-"]
        done = subprocess.run(words, input=text, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        compiled |= set(re.findall(r"\.amdhsa_kernel (\w+)", done.stdout))
    source = "".join(path.read_text() for path in (ROOT / "kernels").glob("*.cl"))
    kernels = set(re.findall(r"(?m)^__kernel .*void (\w+)\(", source))
    assert compiled == kernels - {"sweep_permutations"}  # which is for CPUs


@pytest.mark.parametrize("args", [PRERANKED, PHENOTYPE, MODEL], ids=lambda args: args[0])
@pytest.mark.parametrize(
    ("cost", "flags", "integers"),
    [(1, [], "0"), (4, [], "0"), (16, [], "1"), (64, ["--kernel-shape", "integers=0"], "0")],
)
def test_slow_doubles_make_the_walks_use_integers(tmp_path, args, cost, flags, integers):
    programs = "".join(record(tmp_path, [*args, *flags], "out", cost))
    assert set(re.findall(r"#define INTEGERS (\d)", programs)) == {integers}
