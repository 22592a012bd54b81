// The figures of the report on overlaps: one list's best sets, and those of several side by side.

// A bar for each set's overlap, with a mark at what chance would give.
function overlapBars(rows, choose) {
  const sets = rows.map((row) => ({ ...row, row, name: shortened(row.name, 70), fullName: row.name }));
  const most = Math.max(9, ...rows.map((row) => Math.max(row.overlap, row.expected)));
  const colours = pColours(sets);
  const draw = (set, x, top, bottom) => {
    const y = (top + bottom) / 2;
    const box = { class: "bar", x: x(0), y: y - 7, width: x(set.overlap) - x(0), height: 14 };
    return [
      markup("rect", [box, { fill: set.significant ? colours.colourOf(set) : PALE }]),
      stroke(`M${point(x(set.expected), y - 9)}v18`, INK, { "stroke-width": 2 }),
    ];
  };
  const title = "Genes of the list in the set";
  const chart = { rows: sets, range: [0, most], title, inset: 6, pitch: 22, listsP: true, keys: () => colours.keys, draw };
  const picture = rowChart({ sets }, chart, PAGE_ROOM);
  return drawing(picture, rowTargets(picture, (set) => choose(set.row)));
}

// A dot wherever a set is significant in a list. `cells` is [set][list], with null for no dot.
function overlapDots(names, lists, cells, choose) {
  const rows = cells.map((row, i) => ({
    name: shortened(names[i], 70),
    values: row.map((cell) => (cell ? 100 * cell.share : null)),
    padjs: row.map((cell) => (cell ? cell.padj : null)),
    significant: row.map(Boolean),
  }));
  const reach = Math.ceil(greatest(magnitudes(rows), 1));
  const keys = (most) => [
    colourBar("Share of the list", blueToRed, [[0, "0"], [1, `${reach} %`]]),
    keyNote("A larger dot has a smaller adjusted p, down to 0.0001", most),
  ];
  const columns = lists.map((list) => shortened(list.name, 28));
  const picture = heatMap({ rows, columns, reach, keys, asDots: true }, PAGE_ROOM);
  const target = (i, j) => {
    const name = `${names[i]} in ${lists[j].name}`;
    const tip = `${name}\nAdjusted p ${cells[i][j].padj}`;
    return { xs: picture.xs.slice(j), ys: picture.ys.slice(i), name, tip, action: () => choose(i, j) };
  };
  return drawing(picture, cells.flatMap((row, i) => row.flatMap((cell, j) => (cell ? target(i, j) : []))));
}
