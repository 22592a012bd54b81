"""A server on the loopback address, with small files in the formats of MSigDB, Reactome and GO."""

import gzip
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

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
        body = "<html>Sign in</html>" if fault == "page" else self.server.files.get(path, "")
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


@contextmanager
def serving(files=FILES):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.fault = files, None
        server.mirror = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
