"""The awkward inputs give the command's outcome, as files and as data frames."""

import subprocess
import warnings

import pandas as pd
import pytest

import permsea
import support

ROLES = {"preranked": ["ranks", "sets"], "phenotype": ["expression", "classes", "sets"]}
OPTIONS = {"min_size": 5, "permutations": 100}
NOT_FOR_PANDAS = {"geo-series-matrix", "sets-gaf"}


def as_frame(file):
    separator = {".csv": ",", ".tsv": "\t"}.get(file.suffix)
    if separator is None or file.parent.name in NOT_FOR_PANDAS:
        return file
    return pd.read_csv(file, sep=separator, comment="#", float_precision="round_trip")


def numbers_of(table):
    return pd.DataFrame(table)[["set", "size", "es", "pval"]].to_numpy().tolist()


@pytest.mark.parametrize("kind", ["cases", "tool-cases"])
@pytest.mark.parametrize("opened", [lambda file: file, as_frame], ids=["files", "frames"])
def test_every_case_has_the_commands_outcome(shared, kind, opened, tmp_path):
    cases = support.read_table(shared / kind / "expected.tsv")[["case", "mode"]].drop_duplicates()
    wrong = {}
    for case, mode in cases.itertuples(index=False):
        found = [*(shared / "cases/base").iterdir(), *(shared / kind / case).iterdir()]
        files = {role: [f for f in found if f.stem == role][-1] for role in ROLES[mode]}
        try:
            expected = numbers_of(support.command(tmp_path / case / mode, mode, **files, **OPTIONS))
        except subprocess.CalledProcessError:
            expected = None
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", permsea.PermseaWarning)
                inputs = {role: opened(file) for role, file in files.items()}
                ours = numbers_of(getattr(permsea, mode)(**inputs, **OPTIONS, quiet=True).table)
            if ours != expected:
                wrong[case] = "other numbers"
        except permsea.InputError as error:
            if expected is not None:
                wrong[case] = str(error)
    assert len(cases) > 20
    assert not wrong, "\n".join(map(str, wrong.items()))
