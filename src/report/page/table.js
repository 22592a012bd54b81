// Every report's table of sets: sorted, searched, folded by theme, and shown a page at a time.

const breakable = (name) => name.split(/(?<=_)/).map((word) => [word, html("wbr", {})]);

// Adjusted p-values. If they are the ones that decide, those of significant rows are bold.
const adjustedColumn = (title, key, decides) => ({
  title,
  key,
  first: 1,
  cell: (row) => html("span", { class: decides && row.significant && "significant" }, htmlProbability(log10(key(row)))),
});

// A row has a `name`, and a number as its `set`. In a theme, it has a `representative`, or else the
// list of the `similar` rows that it represents.
class SetTable {
  rows = [];
  lines = []; // What the pages show, in order.
  matches = 0;
  page = 0;
  direction = 1;
  opened = new Set();
  chosen = undefined;

  // The first of `columns` is that of the names. Each has a `title`, key(row) to sort by, the
  // direction that it `first` sorts in, cell(row), and perhaps a `hint`. Until a heading is pressed,
  // the rows keep their order. passes(query) gives a test of rows.
  constructor({ columns, pageRows, passes, choose }) {
    Object.assign(this, { columns, pageRows, passes, choose });
    this.headers = columns.map((column, i) => {
      const button = plainButton(column.title, () => this.sortBy(column));
      const style = i > 0 && `number ${column.style ?? ""}`;
      return html("th", { scope: "col", class: style, title: column.hint }, button);
    });
    this.body = html("tbody", { keydown: (event) => this.step(event) });
    fill(byId("sets"), html("thead", {}, html("tr", {}, this.headers)), this.body);
    const turner = (id, way) =>
      html("button", { id, type: "button", click: () => this.turnTo(this.page + way) }, capitalised(id));
    const turners = html("span", { class: "controls" }, turner("previous", -1), turner("next", 1));
    byId("sets").after(html("div", { class: "pager" }, html("span", { id: "shown", role: "status" }), turners));
    byId("search").addEventListener("input", () => this.arrange(0));
  }

  show(rows) {
    this.rows = rows;
    this.opened.clear();
    this.arrange(0);
  }

  sortBy(column) {
    this.direction = column === this.column ? -this.direction : column.first;
    this.column = column;
    this.arrange(0);
  }

  // Undefined values come last either way.
  sorted(rows) {
    if (!this.column) return rows;
    const keyed = rows.map((row) => [this.column.key(row), row]);
    keyed.sort(([a], [b]) => (a === null) - (b === null) || this.direction * ((a > b) - (a < b)));
    return keyed.map(([, row]) => row);
  }

  // A row is folded under its representative only if that passes the filters too.
  arrange(page) {
    const query = byId("search").value.trim().toLowerCase();
    const passing = this.rows.filter(this.passes(query));
    const folds = byId("fold")?.checked && query === "";
    const present = new Set(folds ? passing : []);
    this.matches = passing.length;
    this.lines = this.sorted(passing.filter((row) => !present.has(row.representative))).flatMap(
      (row) => {
        const similar = (row.similar ?? []).filter((other) => present.has(other));
        const members = this.opened.has(row) ? this.sorted(similar) : [];
        return [{ row, folded: similar.length }, ...members.map((m) => ({ row: m, member: true }))];
      },
    );
    this.turnTo(page);
  }

  turnTo(page) {
    this.page = page;
    const first = page * this.pageRows;
    const lines = this.lines.slice(first, first + this.pageRows);
    fill(this.body, lines.map((entry) => this.lineOf(entry)));
    this.mark(this.chosen);
    const order = this.direction > 0 ? "ascending" : "descending";
    this.headers.forEach((header, i) =>
      header.setAttribute("aria-sort", this.columns[i] === this.column ? order : "none"),
    );
    const hidden = this.matches - this.lines.length;
    byId("shown").textContent =
      lines.length === 0
        ? "No set matches."
        : `${commas(first + 1)} to ${commas(first + lines.length)} of ${commas(this.lines.length)}` +
          (hidden > 0 ? `, with ${counted(hidden, "set")} folded into themes` : "");
    byId("previous").disabled = page === 0;
    byId("next").disabled = first + this.pageRows >= this.lines.length;
  }

  lineOf({ row, folded, member }) {
    const open = this.opened.has(row);
    const toggle = (event) => {
      event.stopPropagation();
      if (!this.opened.delete(row)) this.opened.add(row);
      this.arrange(this.page);
      this.body.querySelector(`[data-set="${row.set}"] .small`).focus();
    };
    const title = `${counted(folded, "other set")} of this theme`;
    const toggler = { type: "button", class: "small", title, "aria-label": title, "aria-expanded": String(open), click: toggle };
    const group = folded > 0 && html("button", toggler, `${open ? "−" : "+"}${commas(folded)}`);
    return html(
      "tr",
      { "data-set": row.set, class: member && "member", click: () => this.choose(row) },
      html("td", {}, html("div", {}, plainButton(breakable(row.name)), group)),
      this.columns.slice(1).map((column) => html("td", { class: `number ${column.style ?? ""}` }, column.cell(row))),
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
