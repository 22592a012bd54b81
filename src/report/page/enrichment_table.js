// The table of an enrichment analysis: its columns and its filters.

const nesCell = (row) => html("span", { class: row.atBottom ? "down" : "up" }, fixed(row.nes));

const COLUMNS = [
  { title: "Set", key: (row) => row.name.toLowerCase(), first: 1 },
  { title: "Genes", key: (row) => row.size, first: -1, cell: (row) => commas(row.size ?? "NA") },
  { title: "NES", key: (row) => row.nes, first: -1, cell: nesCell },
  { title: "p", key: (row) => row.log10p, first: 1, cell: (row) => htmlProbability(row.log10p) },
  adjustedColumn("Adj. p", (row) => row.padj, !data.robust),
  ...(data.robust ? [adjustedColumn("Robust", (row) => row.robust, true)] : []),
  { ...adjustedColumn("FDR", (row) => row.fdr), style: "broad" },
  { ...adjustedColumn("FWER", (row) => row.fwer), style: "broad" },
];

const FILTERS = {
  all: () => true,
  significant: (row) => row.significant,
  passing: (row) => row.significant || row.ifIndependent,
  fdr: (row) => row.fdr !== null && row.fdr <= 0.25,
};

function passesFilters(query) {
  const sign = Number(byId("direction").value);
  const collection = byId("collection").value;
  const matches = matcher(query);
  return (row) =>
    (collection === "" || row.collection === Number(collection)) &&
    FILTERS[byId("show").value](row) &&
    (sign === 0 || Math.sign(row.es) === sign) &&
    matches(row);
}

class EnrichmentTable extends SetTable {
  constructor(choose) {
    super({ columns: COLUMNS, pageRows: 15, passes: passesFilters, choose });
    for (const id of ["show", "collection", "direction", "fold"]) {
      byId(id).addEventListener("change", () => this.arrange(0));
    }
    byId("broad").addEventListener("change", () => this.offerBroad(byId("broad").checked));
  }

  offerBroad(isWanted) {
    byId("sets").classList.toggle("with-broad", isWanted);
    const byFdr = byId("show").querySelector("[value=fdr]");
    byFdr.hidden = byFdr.disabled = !isWanted;
    if (!isWanted && byFdr.selected) byId("show").value = "all";
    this.arrange(0);
  }

  // Clears the filters, and turns to the sets of the theme that `row` leads.
  openTheme(row) {
    byId("search").value = "";
    byId("collection").value = "";
    byId("direction").value = "0";
    byId("show").value = "all";
    byId("fold").checked = true;
    this.opened = new Set([row]);
    this.arrange(0);
    this.turnTo(Math.floor(this.lines.findIndex((entry) => entry.row === row) / this.pageRows));
  }
}
