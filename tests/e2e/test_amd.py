"""The programs that permsea would give an AMD GPU compile for one. They are not run."""

import re
import subprocess

from harness import PHENOTYPE, PRERANKED, ROOT, SETS, permsea
from stand_ins import fault, preloading

MODEL = ["model", "--expression", ROOT / "inputs/counts.csv", "--design", "~condition", *SETS]
MODEL += ["--samples", ROOT / "inputs/samples.csv"]
SCORE = ["score", "--expression", ROOT / "inputs/expression.gct", *SETS]
# A list too long to rank in local memory, with missing values, and sets too large to sort there.
LARGE = "--genes 24000 --samples 8 --missing 0.01 --sets 2 --planted 1 --min-size 9000"
AMD = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"]
AMD += ["-D__OPENCL_VERSION__=200"]  # as a driver would


def record_programs(folder):
    """Runs each kind of analysis as far as its self-check, and returns the programs' texts."""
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
    ]
    # This leaves a checkpoint with only the refinement to do.
    refining = [*PRERANKED, "--device", "opencl", "--out", folder / str(len(runs))]
    permsea(*refining, wrapper=fault("refining"), status=1)
    posing = [*preloading("recording_device"), f"RECORD={folder}"]
    for number, args in enumerate([*runs, PRERANKED]):
        flags = ["--device", "gpu", "--out", folder / str(number)]
        assert "failed its self-check" in permsea(*args, *flags, wrapper=posing, status=1).stderr
    return {path.read_text() for path in folder.glob("*.cl")}


def test_every_kernel_compiles_for_an_amd_gpu(tmp_path):
    compiled = set()
    for text in record_programs(tmp_path):
        options = text.partition("\n")[0].removeprefix("//").split()
        words = ["clang", *AMD, *options, "-O1", "-S", "-o", "-", "-xcl", "-"]
        done = subprocess.run(words, input=text, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        compiled |= set(re.findall(r"\.amdhsa_kernel (\w+)", done.stdout))
    source = "".join(path.read_text() for path in (ROOT / "kernels").glob("*.cl"))
    assert compiled == set(re.findall(r"(?m)^__kernel .*void (\w+)\(", source))
