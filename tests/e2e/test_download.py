"""permsea download against a server on the loopback address, and analyses that use its cache."""

import os

import h5py
import pytest
from harness import permsea, results
from providers import ENSEMBL, ENTREZ, HUMAN, MOUSE, gmt, serving


@pytest.fixture
def download(tmp_path, monkeypatch):
    monkeypatch.setenv("PERMSEA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as server:

        def run(*args, fault=None, **options):
            server.fault = fault
            return permsea("download", *args, "--mirror", server.mirror, **options)

        yield run


def analyse(folder, genes, sets, *flags, **options):
    lines = (f"{gene}\t{(200.5 - i) / 50}\n" for i, gene in enumerate(genes))
    (folder / "list.rnk").write_text("".join(lines))
    args = ["--ranks", folder / "list.rnk", "--sets", sets, "--permutations", 100, "--overwrite"]
    return permsea("preranked", *args, "--out", folder / "out", *flags, **options).stderr


@pytest.mark.parametrize("genes", [MOUSE, [f"{gene}.3" for gene in ENSEMBL], ENTREZ])
@pytest.mark.parametrize(("name", "release"), [("hallmark", "Mm"), ("oncogenic", "Hs")])
def test_downloaded_sets_are_named_and_ids_need_no_flag(download, tmp_path, genes, name, release):
    assert f"permsea download {name}" in analyse(tmp_path, genes, name, status=2)
    assert "Terms of MSigDB" in download(name, "--species", "mouse").stdout
    analyse(tmp_path, genes, name)
    assert results(tmp_path / "out")["SET0"]["leading_edge"].split(",") == MOUSE[:40]
    with h5py.File(tmp_path / "out/results.h5") as file:
        assert any(f"MSigDB 2026.1.{release}" in str(one) for one in file.attrs["input_names"])


def test_human_sets_are_not_matched_to_mouse_data_by_case_unasked(download, tmp_path):
    sets = tmp_path / "human.gmt"
    sets.write_text(gmt(HUMAN))
    assert "download ids --species mouse" in analyse(tmp_path, MOUSE, sets, status=2)
    download("ids", "--species", "mouse")
    for flags, size in (([], "40"), (["--allow", "other-species"], "38")):
        analyse(tmp_path, MOUSE, sets, *flags)
        assert results(tmp_path / "out")["SET0"]["size"] == size


def test_go_passes_annotations_up_and_reactome_keeps_its_species(download, tmp_path):
    assert "Gene Ontology 2026-06-01" in download("go", "--species", "Sus scrofa").stdout
    assert (tmp_path / "cache/pig/go.gmt").read_text().splitlines() == [
        "control (GO:4)\tGO:4\tD",
        "kind (GO:3)\tGO:3\tA",
        "part (GO:2)\tGO:2\tA\tB",
        "whole (GO:1)\tGO:1\tA\tB",
    ]
    assert "Reactome 97" in download("reactome", "--species", "mouse").stdout
    assert (tmp_path / "cache/mouse/reactome.gmt").read_text() == "Repair (R-MMU-1)\turl\tTrp53\n"


@pytest.mark.parametrize("fault", ["cut", "busy", "page", "loop"])
def test_a_failed_transfer_leaves_the_cache_as_it_was(download, tmp_path, fault):
    download("hallmark", "--species", "mouse")
    before = {file: file.read_bytes() for file in (tmp_path / "cache/mouse").iterdir()}
    assert "mh.all" in download("hallmark", "--species", "mouse", fault=fault, status=1).stderr
    assert {file: file.read_bytes() for file in (tmp_path / "cache/mouse").iterdir()} == before


def test_a_cache_can_be_moved_but_not_changed(download, tmp_path):
    download("hallmark", "--species", "mouse")
    moved = (tmp_path / "cache").rename(tmp_path / "moved")
    there = {"env": os.environ | {"PERMSEA_CACHE": str(moved)}}
    analyse(tmp_path, MOUSE, "hallmark", **there)
    (moved / "mouse/hallmark.gmt").write_text(gmt(MOUSE[::-1]))
    assert "has changed" in analyse(tmp_path, MOUSE, "hallmark", status=2, **there)


def test_what_cannot_be_had_is_named(download):
    assert "only for human and mouse" in download("hallmark", "--species", "fly", status=2).stderr
    assert "not known" in download("go", "--species", "../x", status=2).stderr
    assert "404" in download("hallmark", "--release", "1999.1", status=1).stderr
