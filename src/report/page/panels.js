// What the reports on scores and on overlaps both have: counts, notices, settings and a table.

const numberCell = (text, tag = "td") => html(tag, { class: "number" }, text);

// Each of `counts` is a number and what it counts, or false.
function showCounts(counts) {
  const count = ([value, text]) =>
    html("div", {}, html("strong", {}, commas(value)), html("span", {}, text));
  fill(byId("counts"), counts.filter(Boolean).map(count));
}

// `all` are lines that begin with their level.
function showNotices(all) {
  const notices = (level) => {
    const lines = all.filter((text) => text.startsWith(`${level}: `));
    const items = lines.map((text) => html("li", {}, text.slice(level.length + 2)));
    const attributes = { class: `notices ${level}`, open: level === "warning" && "" };
    const title = html("summary", {}, counted(lines.length, level));
    return lines.length > 0 && html("details", attributes, title, html("ul", {}, items));
  };
  fill(byId("notices"), notices("warning"), notices("note"));
}

function showRun(command, lines, settings, machineNotices) {
  const flag = ([name, value]) => html("tr", {}, html("td", {}, name), html("td", {}, value));
  fill(
    byId("run"),
    machineNotices.map((text) => html("p", {}, text)),
    html("pre", {}, command),
    html("ul", {}, lines.map((text) => html("li", {}, text))),
    html("details", {}, html("summary", {}, "Settings"), html("table", {}, settings.map(flag))),
  );
}

// The table of sets, with its search box and its pages. Each of `columns` has a title, key(row) to
// sort by, cell(row) to show, and perhaps a `hint` and the `sign` that it first sorts with. The
// first is the sets' names. rows(query) gives the rows to show. Returns show(), and restart() to
// show the first page.
function setTable({ columns, sortedBy, rows, isChosen, choose, pageLength }) {
  const firstSign = (column) => column.sign ?? (column === columns[0] ? 1 : -1);
  const state = { by: columns.find(({ title }) => title === sortedBy), page: 0 };
  state.sign = firstSign(state.by);

  function head(column) {
    const click = () => {
      state.sign = column === state.by ? -state.sign : firstSign(column);
      state.by = column;
      turnTo(0);
    };
    const attributes = {
      class: column !== columns[0] && "number",
      title: column.hint,
      "aria-sort": column === state.by && (state.sign > 0 ? "ascending" : "descending"),
    };
    const button = html("button", { type: "button", class: "plain", click }, column.title);
    return html("th", attributes, button);
  }

  const tableRow = (row) =>
    html(
      "tr",
      { "aria-current": isChosen(row) && "true", click: () => choose(row) },
      html("td", {}, html("button", { type: "button", class: "plain" }, columns[0].cell(row))),
      columns.slice(1).map((column) => numberCell(column.cell(row))),
    );

  function show() {
    const { key } = state.by;
    const shown = rows(byId("search").value.trim().toLowerCase());
    shown.sort((a, b) => state.sign * (key(a) > key(b) ? 1 : key(a) < key(b) ? -1 : 0));
    const first = state.page * pageLength;
    const end = Math.min(first + pageLength, shown.length);
    fill(document.querySelector("#sets thead tr"), columns.map(head));
    fill(document.querySelector("#sets tbody"), shown.slice(first, end).map(tableRow));
    const place = `${first + 1} to ${end} of ${commas(shown.length)}`;
    fill(byId("shown"), end > 0 ? place : "No set matches");
    byId("previous").disabled = first === 0;
    byId("next").disabled = end === shown.length;
  }

  function turnTo(page) {
    state.page = page;
    show();
  }

  byId("search").addEventListener("input", () => turnTo(0));
  byId("previous").addEventListener("click", () => turnTo(state.page - 1));
  byId("next").addEventListener("click", () => turnTo(state.page + 1));
  return { show, restart: () => turnTo(0) };
}
