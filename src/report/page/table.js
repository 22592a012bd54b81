// The table of sets: sorted, filtered, searched, folded by theme, and shown a page at a time.

const PAGE_ROWS = 15;

const nesCell = (row) => html("span", { class: row.atBottom ? "down" : "up" }, fixed(row.nes));

const breakable = (name) => name.split(/(?<=_)/).map((word) => [word, html("wbr", {})]);

const broadColumn = (title, key) => ({
  title,
  key,
  first: 1,
  cell: (row) => htmlProbability(log10(key(row))),
  style: "broad",
});

const adjustedColumn = (title, key, decides) => ({
  title,
  key,
  first: 1,
  cell: (row) => html("span", { class: decides && row.significant && "significant" }, htmlProbability(log10(key(row)))),
});

// Until a heading is pressed.
const BEST_FIRST = { key: (row) => row.index };

// `key` sorts, and `first` is the direction of the first press.
const COLUMNS = [
  { title: "Set", key: (row) => row.name.toLowerCase(), first: 1 },
  { title: "Genes", key: (row) => row.size, first: -1, cell: (row) => commas(row.size ?? "NA") },
  { title: "NES", key: (row) => row.nes, first: -1, cell: nesCell },
  { title: "p", key: (row) => row.log10p, first: 1, cell: (row) => htmlProbability(row.log10p) },
  adjustedColumn("Adj. p", (row) => row.padj, !data.robust),
  ...(data.robust ? [adjustedColumn("Robust", (row) => row.robust, true)] : []),
  broadColumn("FDR", (row) => row.fdr),
  broadColumn("FWER", (row) => row.fwer),
];

const FILTERS = {
  all: () => true,
  significant: (row) => row.significant,
  passing: (row) => row.significant || row.ifIndependent,
  fdr: (row) => row.fdr !== null && row.fdr <= 0.25,
};

class SetTable {
  rows = [];
  lines = []; // What the pages show, in order.
  matches = 0;
  page = 0;
  column = BEST_FIRST;
  direction = 1;
  opened = new Set();
  chosen = undefined;

  constructor(choose) {
    this.choose = choose;
    this.body = byId("sets").tBodies[0];
    this.headers = COLUMNS.map((column, i) => {
      const click = () => this.sortBy(column);
      const button = html("button", { type: "button", class: "plain", click }, column.title);
      return html("th", { scope: "col", class: i > 0 && `number ${column.style ?? ""}` }, button);
    });
    fill(byId("sets").tHead.rows[0], this.headers);
    byId("search").addEventListener("input", () => this.arrange(0));
    for (const id of ["show", "collection", "direction", "fold"]) {
      byId(id).addEventListener("change", () => this.arrange(0));
    }
    byId("broad").addEventListener("change", () => this.offerBroad(byId("broad").checked));
    byId("previous").addEventListener("click", () => this.turnTo(this.page - 1));
    byId("next").addEventListener("click", () => this.turnTo(this.page + 1));
    this.body.addEventListener("keydown", (event) => this.step(event));
  }

  show(rows) {
    this.rows = rows;
    this.opened.clear();
    this.arrange(0);
  }

  offerBroad(isWanted) {
    byId("sets").classList.toggle("with-broad", isWanted);
    const option = byId("show").querySelector("[value=fdr]");
    option.hidden = option.disabled = !isWanted;
    if (!isWanted && option.selected) byId("show").value = "all";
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
    this.turnTo(Math.floor(this.lines.findIndex((entry) => entry.row === row) / PAGE_ROWS));
  }

  sortBy(column) {
    this.direction = column === this.column ? -this.direction : column.first;
    this.column = column;
    this.arrange(0);
  }

  // Undefined values come last either way.
  sorted(rows) {
    const keyed = rows.map((row) => [this.column.key(row), row]);
    keyed.sort(([a], [b]) => (a === null) - (b === null) || this.direction * ((a > b) - (a < b)));
    return keyed.map(([, row]) => row);
  }

  // A row is folded under its representative only if that passes the filters too.
  arrange(page) {
    const sign = Number(byId("direction").value);
    const collection = byId("collection").value;
    const passing = this.rows
      .filter((row) => collection === "" || row.collection === Number(collection))
      .filter(FILTERS[byId("show").value])
      .filter((row) => sign === 0 || Math.sign(row.es) === sign)
      .filter(matcher(byId("search").value));
    const folds = byId("fold").checked && byId("search").value.trim() === "";
    const present = new Set(folds ? passing : []);
    this.matches = passing.length;
    this.lines = this.sorted(passing.filter((row) => !present.has(row.representative))).flatMap(
      (row) => {
        const similar = row.similar.filter((other) => present.has(other));
        const members = this.opened.has(row) ? this.sorted(similar) : [];
        return [{ row, folded: similar.length }, ...members.map((m) => ({ row: m, member: true }))];
      },
    );
    this.turnTo(page);
  }

  turnTo(page) {
    this.page = page;
    const first = page * PAGE_ROWS;
    const lines = this.lines.slice(first, first + PAGE_ROWS);
    fill(this.body, lines.map((entry) => this.lineOf(entry)));
    this.mark(this.chosen);
    const order = this.direction > 0 ? "ascending" : "descending";
    this.headers.forEach((header, i) =>
      header.setAttribute("aria-sort", COLUMNS[i] === this.column ? order : "none"),
    );
    const hidden = this.matches - this.lines.length;
    byId("shown").textContent =
      lines.length === 0
        ? "No set matches."
        : `${commas(first + 1)} to ${commas(first + lines.length)} of ${commas(this.lines.length)}` +
          (hidden > 0 ? `, with ${counted(hidden, "set")} folded into themes` : "");
    byId("previous").disabled = page === 0;
    byId("next").disabled = first + PAGE_ROWS >= this.lines.length;
  }

  lineOf({ row, folded, member }) {
    const open = this.opened.has(row);
    const toggle = (event) => {
      event.stopPropagation();
      if (!this.opened.delete(row)) this.opened.add(row);
      this.arrange(this.page);
      this.body.querySelector(`[data-set="${row.set}"] .small`).focus();
    };
    
    const name = html("button", { type: "button", class: "plain" }, breakable(row.name));
    const group =
      folded > 0 &&
      html(
        "button",
        {
          type: "button",
          class: "small",
          title: `${counted(folded, "other set")} of this theme`,
          "aria-label": `${counted(folded, "other set")} of this theme`,
          "aria-expanded": String(open),
          click: toggle,
        },
        `${open ? "−" : "+"}${commas(folded)}`,
      );
    return html(
      "tr",
      { "data-set": row.set, class: member && "member", click: () => this.choose(row) },
      html("td", {}, html("div", {}, name, group)),
      COLUMNS.slice(1).map((column) => html("td", { class: `number ${column.style ?? ""}` }, column.cell(row))),
    );
  }

  mark(row) {
    this.chosen = row;
    for (const element of this.body.rows) {
      if (Number(element.dataset.set) === row?.set) element.setAttribute("aria-current", "true");
      else element.removeAttribute("aria-current");
    }
  }

  // The up and down keys choose the neighbouring set.
  step(event) {
    const way = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
    const button = event.target.closest("tr")[way]?.querySelector("button");
    if (!button) return;
    event.preventDefault();
    button.focus();
    button.click();
  }
}
