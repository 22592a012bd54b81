"""permsea download against a server on the loopback address, and analyses that use its cache."""

import csv
import gzip
import os
import shlex
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import h5py
import pytest
from harness import permsea, results
from report_inputs import documented

MOUSE = ["Trp53", "H2-K1", *(f"Gene{i}" for i in range(2, 400))]
HUMAN = ["TP53", "HLA-A", *(gene.upper() for gene in MOUSE[2:])]
ENSEMBL = [f"ENSMUSG{i:011}" for i in range(400)]
ENTREZ = [str(10000 + 37 * i) for i in range(400)]
MSIGDB = "/data.broadinstitute.org/gsea-msigdb/msigdb/"
HALLMARK = MSIGDB + "release/2026.1.Mm/mh.all.v2026.1.Mm.symbols.gmt"
ONTOLOGY = """data-version: releases/2026-06-01
[Term]
id: GO:1
name: whole
[Term]
id: GO:2
name: part
alt_id: GO:9
relationship: part_of GO:1 ! whole
[Term]
id: GO:3
name: kind
is_a: GO:2 ! part
[Term]
id: GO:4
name: control
relationship: regulates GO:1 ! whole
"""


def gmt(genes):
    return "".join(
        "\t".join([f"SET{i}", "url", *genes[i : i + 40]]) + "\n" for i in (0, 100, 200, 300)
    )


def chip(ids, genes):
    rows = (f"{one}\t{gene}\ttitle\n" for one, gene in zip(ids, genes, strict=True))
    return "Probe Set ID\tGene Symbol\tGene Title\n" + "".join(rows)


def gaf(*rows):
    lines = (
        f"DB\tid\t{gene}\t{how}\t{term}\tref\tIDA\t\t{aspect}\n" for gene, how, term, aspect in rows
    )
    return gzip.compress(("!gaf-version: 2.2\n" + "".join(lines)).encode())


FILES = {
    HALLMARK: gmt(MOUSE),
    MSIGDB + "release/2026.1.Hs/c6.all.v2026.1.Hs.symbols.gmt": gmt(HUMAN),
    MSIGDB + "annotations/mouse/Mouse_Ensembl_Gene_ID_MSigDB.v2026.1.Mm.chip": chip(ENSEMBL, MOUSE),
    MSIGDB + "annotations/mouse/Mouse_NCBI_Gene_ID_MSigDB.v2026.1.Mm.chip": chip(ENTREZ, MOUSE),
    MSIGDB
    + "annotations/human/Mouse_Gene_Symbol_Remapping_Human_Orthologs_MSigDB.v2026.1.Hs.chip": chip(
        MOUSE, HUMAN
    ),
    "/reactome.org/ContentService/data/database/version": "97",
    "/reactome.org/download/current/NCBI2Reactome_All_Levels.txt": (
        "10000\tR-MMU-1\turl\tRepair \tIEA\tMus musculus\n"
        "10037\tR-HSA-1\turl\tRepair\tTAS\tHomo sapiens\n"
    ),
    "/current.geneontology.org/ontology/go-basic.obo": ONTOLOGY,
    "/current.geneontology.org/annotations/gaf/PIG-uniprot.gaf.gz": gaf(
        ("A", "involved_in", "GO:3", "P"),
        ("B", "involved_in", "GO:9", "P"),
        ("C", "NOT|involved_in", "GO:3", "P"),
        ("D", "involved_in", "GO:4", "P"),
        ("E", "enables", "GO:3", "F"),
    ),
}


class Handler(BaseHTTPRequestHandler):
    """Redirects every request once. The server's `fault` strikes the hallmark sets."""

    def do_GET(self):
        path = self.path.removeprefix("/moved")
        fault = self.server.fault if path == HALLMARK else None
        body = "<html>Sign in</html>" if fault == "page" else FILES.get(path, "")
        body = body.encode() if isinstance(body, str) else body
        if path == self.path or fault == "loop":
            self.send_response(302)
            self.send_header("Location", "/moved" + path)
        else:
            self.send_response(503 if fault == "busy" else 200 if body else 404)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" and path != self.path else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def download(tmp_path, monkeypatch):
    monkeypatch.setenv("PERMSEA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def run(*args, fault=None, **options):
            server.fault = fault
            mirror = f"http://127.0.0.1:{server.server_port}"
            return permsea("download", *args, "--mirror", mirror, **options)

        yield run
        server.shutdown()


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


def test_the_manuals_public_studies_give_what_it_says(download, shared, tmp_path, monkeypatch):
    """The server's mouse sets are a stand-in: the human ones, in a mouse's letter case."""
    data = shared / "data"
    human = (data / "hallmark.gmt").read_text()
    rows = (line.split("\t") for line in human.splitlines())
    with gzip.open(data / "mm_annot.csv.gz", "rt") as file:
        ids, _, symbols = zip(*list(csv.reader(file))[1:], strict=True)
    maps = MSIGDB + "annotations/{0}/{1}_{2}_Gene_ID_MSigDB.v2026.1.{3}.chip"
    served = {
        MSIGDB + "release/2026.1.Hs/h.all.v2026.1.Hs.symbols.gmt": human,
        HALLMARK: "".join("\t".join([*r[:2], *map(str.capitalize, r[2:])]) + "\n" for r in rows),
        maps.format("mouse", "Mouse", "Ensembl", "Mm"): chip(ids, symbols),
        maps.format("human", "Human", "NCBI", "Hs"): chip(ENTREZ, HUMAN),
        maps.format("human", "Human", "Ensembl", "Hs"): gzip.decompress(
            (data / "ensembl.chip.gz").read_bytes()
        ),
    }
    for path, body in served.items():
        monkeypatch.setitem(FILES, path, body)
    for path in data.iterdir():
        (tmp_path / path.name).symlink_to(path)
    for line in filter(None, documented("studies.md", "sh").replace("\\\n", "").splitlines()):
        _, command, *words = shlex.split(line)
        if command == "download":
            download(*words)
        else:
            permsea(command, *words, cwd=tmp_path)
    assert float(results(tmp_path / "airway")["HALLMARK_ADIPOGENESIS"]["nes"]) > 1.5
    interferon = results(tmp_path / "toxo")["HALLMARK_INTERFERON_GAMMA_RESPONSE"]
    assert float(interferon["nes"]) > 0 and float(interferon["padj_robust"]) < 0.05
    assert (tmp_path / "flu/figures/dots.svg").exists()
    assert (tmp_path / "blood/scores.h5ad").exists()
