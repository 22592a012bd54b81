// The figures of the report on overlaps: one list's best sets, and those of several side by side.

const ROW_HEIGHT = 22;

// From pale at padj = 0.05 to dark at the `strongest`. Grey is not significant.
function significanceColour(row, strongest) {
  if (!row.isSignificant) return PALE;
  const weakest = Math.log10(0.05);
  const share = (log10(row.padj) - weakest) / Math.min(log10(strongest) - weakest, -1);
  return diverging(0.35 + 0.65 * share);
}

const setNames = (names, right, top, choose) =>
  names.map((name, i) =>
    svg(
      "g",
      pressable(name, () => choose(i)),
      label(right, top + ROW_HEIGHT * (i + 0.5) + 4, "end", shortened(name, 70)),
    ),
  );

const namesWidth = (names) => widest(names.map((name) => shortened(name, 70))) + 16;

// A bar for each set's overlap, with a mark at what chance would give.
function overlapBars(rows, choose) {
  const names = rows.map((row) => row.name);
  const [left, top] = [namesWidth(names), 24];
  const [right, bottom] = [left + 440, top + ROW_HEIGHT * rows.length + 4];
  const most = Math.max(9, ...rows.map((row) => Math.max(row.overlap, row.expected)));
  const x = scale(0, most, left, right);
  const strongest = Math.min(...rows.map((row) => row.padj));
  const bar = (row, i) => {
    const y = top + ROW_HEIGHT * i;
    const shape = { x: left, y: y + 3, width: x(row.overlap) - left, height: ROW_HEIGHT - 6 };
    return [
      svg("rect", { ...shape, class: "bar", fill: significanceColour(row, strongest) }),
      line(`M${x(row.expected)} ${y + 1}v${ROW_HEIGHT - 2}`, INK, { "stroke-width": 2 }),
      label(right + 16, y + 15, "start", probability(log10(row.padj), svgPower)),
    ];
  };
  return drawing(
    right + 104,
    bottom + 46,
    label(right + 16, 14, "start", "padj", { "font-weight": "bold" }),
    setNames(names, left - 8, top, (i) => choose(rows[i])),
    rows.map(bar),
    bottomAxis(x, bottom, 0, most, "Genes of the list in the set"),
  );
}

// A dot wherever a set is significant in a list. `cells` is [set][list], with null for no dot.
function overlapDots(names, lists, cells, choose) {
  const heads = lists.map((list) => shortened(list.name, 28));
  const width = Math.min(Math.max(Math.floor(700 / lists.length), ROW_HEIGHT), 48);
  const isUpright = widest(heads) < width - 4;
  const [left, top] = [namesWidth(names), isUpright ? 24 : 0.87 * widest(heads) + 20];
  const [right, bottom] = [left + width * lists.length, top + ROW_HEIGHT * names.length];
  const [x, y] = [(j) => left + width * (j + 0.5), (i) => top + ROW_HEIGHT * (i + 0.5)];
  const dots = cells.flat().filter(Boolean);
  const strongest = Math.min(...dots.map((dot) => dot.padj));
  const largest = Math.max(...dots.map((dot) => dot.share));
  const radius = (share) => Math.max(10 * Math.sqrt(share / largest), 2);
  const head = (name, j) =>
    isUpright
      ? label(x(j), top - 8, "middle", name)
      : label(x(j) + 3, top - 6, "start", name, { transform: `rotate(-60 ${x(j) + 3} ${top - 6})` });
  const dot = (cell, i, j) =>
    svg("circle", {
      ...pressable(`${names[i]} in ${lists[j].name}`, () => choose(i, j)),
      cx: x(j),
      cy: y(i),
      r: radius(cell.share),
      fill: significanceColour(cell, strongest),
    });
  const key = (title, first, entries) => [
    label(right + 24, y(first) + 4, "start", title, { "font-weight": "bold" }),
    entries.map(([r, colour, text], i) => [
      svg("circle", { cx: right + 34, cy: y(first + i + 1), r, fill: colour }),
      label(right + 50, y(first + i + 1) + 4, "start", text),
    ]),
  ];
  const shade = (padj) => [
    7,
    significanceColour({ padj, isSignificant: true }, strongest),
    probability(log10(padj), svgPower),
  ];
  const size = (share) => [radius(share), GREY, `${Number((100 * share).toPrecision(2))} %`];
  return drawing(
    right + 150,
    Math.max(bottom, y(7)) + 8,
    names.map((_, i) => line(`M${left} ${y(i)}H${right}`, GRID)),
    lists.map((_, j) => line(`M${x(j)} ${top}V${bottom}`, GRID)),
    heads.map(head),
    setNames(names, left - 8, top, (i) => choose(i, cells[i].findIndex(Boolean))),
    cells.map((row, i) => row.map((cell, j) => cell && dot(cell, i, j))),
    key("padj", 0, [strongest, 0.05].map(shade)),
    key("Share of the list", 4, [largest, largest / 4].map(size)),
  );
}
