// What every report has: counts, notices, plain tables, and the record of the run.

const numberCell = (text, tag = "td") => html(tag, { class: "number" }, text);

const geneChips = (genes) => html("ul", { class: "genes" }, genes.map((gene) => html("li", {}, gene)));

function plainTable(titles, rows, firstNumber = Infinity) {
  const cells = (tag, texts) =>
    html("tr", {}, texts.map((text, i) => html(tag, { class: i >= firstNumber && "number" }, text)));
  const body = html("tbody", {}, rows.map((row) => cells("td", row)));
  const table = html("table", {}, html("thead", {}, cells("th", titles)), body);
  return html("div", { class: "scrolls", tabindex: 0 }, table);
}

// Each of `counts` is a number or its text, what it counts, and any style; or else false.
function showCounts(counts) {
  const count = ([value, text, style]) =>
    html("div", {}, html("strong", { class: style }, commas(value)), html("span", {}, text));
  fill(byId("counts"), counts.filter(Boolean).map(count));
}

function noticeBox(id, title, lines, warning) {
  const most = 200;
  const items = lines.slice(0, most);
  if (lines.length > most) items.push(`And ${commas(lines.length - most)} more, in the run's record.`);
  return (
    lines.length > 0 &&
    html(
      "details",
      { id, class: warning ? "notices warning" : "notices", open: lines.length <= 8 && "" },
      html("summary", {}, title),
      html("ul", {}, items.map((text) => html("li", {}, text))),
    )
  );
}

// `notices` are lines that begin with their level. `between` follows the warnings.
function boxesOf(notices, between) {
  const [warnings, notes] = ["warning: ", "note: "].map((start) =>
    notices.filter((text) => text.startsWith(start)).map((text) => text.slice(start.length)),
  );
  return [
    noticeBox("warnings", counted(warnings.length, "warning"), warnings, true),
    between,
    noticeBox("notes", `${counted(notes.length, "note")} on the data`, notes),
  ];
}

const inputTable = (inputs) => plainTable(["Input", "File", "Checksum"], inputs);

function showRun({ command, machineNotices, settings }, ...details) {
  fill(
    byId("run"),
    html("pre", {}, command),
    noticeBox("machine-notes", "Notes on the machines, which change no result", machineNotices),
    details,
    html("p", {}),
    html("details", {}, html("summary", {}, "Every setting"), plainTable(["Setting", "Value"], settings)),
  );
}

byId("copy").addEventListener("click", () => {
  getSelection().selectAllChildren(byId("methods"));
  navigator.clipboard?.writeText(byId("methods").textContent);
});
addEventListener("beforeprint", () => {
  for (const box of document.querySelectorAll(".notices")) box.open = true;
});
