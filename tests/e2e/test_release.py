"""Scripts written against version 0.1 keep working: its flags, tables and HDF5 paths all hold."""

import json

import pytest
import release
from harness import ROOT

RELEASED = json.loads((ROOT / "tests/fixtures/release-0.1.json").read_text())


def as_released(args):
    """CHANGELOG.md's upgrade step: shuffled labels stopped at --permutations."""
    return [*args, "--no-refine"] if args[0] == "phenotype" and "--no-refine" not in args else args


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    release.write_inputs(folder)
    return folder


@pytest.mark.parametrize("subcommand", release.SUBCOMMANDS)
def test_every_released_flag_is_still_there(subcommand):
    assert set(RELEASED["flags"][subcommand]) <= set(release.flags_of(subcommand))


@pytest.mark.parametrize("name", release.COMMANDS)
def test_a_command_writes_the_released_tables_and_datasets(name, inputs, tmp_path):
    out = release.run(as_released(release.COMMANDS[name]), inputs, tmp_path)
    assert release.tables_of(out) == RELEASED["tables"][name]
    layout = release.layout_of(out)
    released = RELEASED["layouts"].get(name, {})
    assert {path: layout.get(path) for path in released} == released


@pytest.mark.parametrize("name", release.WORKLOADS)
def test_a_workload_on_two_ranks_writes_the_released_tables(name, shared, tmp_path):
    out = release.run(as_released(release.WORKLOADS[name]), shared / "data", tmp_path, ranks=2)
    assert release.tables_of(out) == RELEASED["tables"][name]
