"""Damage to results.h5 is refused, or changes nothing that is made from it.

PERMSEA_DAMAGE_TRIALS sets the number of trials on each file.
"""

import os
import random
import shutil

import h5py
import pytest
from harness import permsea
from report_inputs import SCORES, SETS, model, preranked, screen

TRIALS = int(os.environ.get("PERMSEA_DAMAGE_TRIALS", "8"))
DERIVED = ["--top", 1, "--export", "broad", "--export", "fgsea"]

RUNS = {
    # A name this long is stored as text of any length.
    "preranked": lambda folder: preranked(folder, sets=SETS | {"long " * 80: SETS["down"]}),
    "model": lambda folder: model(folder, "--design", "~ donor + arm"),
    "screen": lambda folder: screen(folder, {"a": SCORES, "b": -SCORES}),
}


def damaged(good, generator):
    """A flipped bit, a run of noise or of zeros, or a lost end. Some are aimed at a heap."""
    bad = bytearray(good)
    heaps = [at for at in range(len(good)) if good.startswith(b"GCOL", at)]
    at = generator.randrange(len(bad))
    if generator.random() < 0.25:
        at = min(generator.choice(heaps) + generator.randrange(600), len(bad) - 1)
    length = min(generator.choice([2, 16, 512, 4096]), len(bad) - at)
    [kind] = generator.choices(["bit", "noise", "zeros", "cut"], [8, 5, 6, 1])
    if kind == "bit":
        bad[at] ^= 1 << generator.randrange(8)
    elif kind == "cut":
        del bad[at:]
    else:
        bad[at : at + length] = generator.randbytes(length) if kind == "noise" else bytes(length)
    return bad


def made_from(folder, flags):
    """Each file that `permsea report` writes, or None if it refuses."""
    out = folder / "out"
    shutil.rmtree(out, ignore_errors=True)
    done = permsea("report", folder, "--out", out, *flags, status=None, timeout=60)
    if done.returncode == 0:
        return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert done.returncode == 2 and "is damaged" in done.stderr, done.stderr
    assert "HDF5-DIAG" not in done.stderr
    return None


@pytest.fixture(scope="module", params=RUNS)
def run(request, tmp_path_factory):
    return RUNS[request.param](tmp_path_factory.mktemp(request.param))


def test_damage_is_refused_or_changes_nothing(run, tmp_path):
    good = (run / "results.h5").read_bytes()
    (tmp_path / "results.h5").write_bytes(good)
    expected = [made_from(tmp_path, flags) for flags in ([], DERIVED)]
    assert all(expected)
    refused = 0
    for seed in range(TRIALS):
        (tmp_path / "results.h5").write_bytes(damaged(good, random.Random(seed)))
        found = [made_from(tmp_path, flags) for flags in ([], DERIVED)]
        assert all(a is None or a == b for a, b in zip(found, expected, strict=True)), seed
        refused += None in found
    print(f"{refused} of {TRIALS} refused")


def test_every_dataset_is_checksummed(run):
    with h5py.File(run / "results.h5") as file:
        paths = []
        file.visit(paths.append)
        for path in paths:
            if isinstance(file[path], h5py.Group):
                continue
            file[path][:]  # HDF5 checks our Fletcher32 against its own.
            covered = any(f"integrity/{how}/{path}" in file for how in ["copy", "crc32"])
            assert file[path].fletcher32 or covered, path


def test_a_chunk_wiped_to_zeros_is_refused(run, tmp_path):
    """Its Fletcher32 checksum, which is zero too, would pass."""
    with h5py.File(run / "results.h5") as file:
        chunk = file["results/nes"].id.get_chunk_info(0)
    bad = bytearray((run / "results.h5").read_bytes())
    bad[chunk.byte_offset : chunk.byte_offset + chunk.size] = bytes(chunk.size)
    (tmp_path / "results.h5").write_bytes(bad)
    assert "cannot read /results/nes" in permsea("report", tmp_path, status=2).stderr
