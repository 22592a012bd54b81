// The overview of the top sets, and a set's enrichment plot and null distribution.

const OVERVIEW_SETS = 20;
const NEAREST_SETS = 10;

// The first of `candidates`, which are best first: only those with adjusted p ≤ 0.05, if there are any.
function overviewRows(candidates) {
  const rows = candidates.filter((row) => row.nes !== null);
  const passing = rows.filter((row) => row.significant || row.ifIndependent);
  return passing.length > 0 ? passing.slice(0, OVERVIEW_SETS) : rows.slice(0, NEAREST_SETS);
}

function overviewPlot({ positive, negative }, rows, choose) {
  const sets = rows.map((row) => ({ ...row, row, name: shortened(row.name, 72), fullName: row.name, effect: row.nes }));
  const inTheme = (row) => (row.significant || row.ifIndependent ? commas(1 + (row.representative ?? row).similar.length) : "–");
  const columns = [
    ...(isRobust(sets) ? [{ title: "Adjusted p", text: ({ padj }) => decidingText({ padj }) }] : []),
    { title: "Genes", text: (set) => set.size ?? "NA" },
    { title: "Sets in theme", text: inTheme },
  ];
  const effectTitle = "Normalised enrichment score (NES)";
  const picture = barPicture({ sets, columns, effectTitle, positive, negative }, PAGE_ROOM);
  return drawing(picture, rowTargets(picture, (set) => choose(set.row), (set) => `${set.fullName}, NES ${fixed(set.nes)}`));
}

const enrichmentPlot = (contrast, set) => drawing(enrichmentPicture(contrast, contrast.plots.scores, set, PLOT));

// A title, and a labelled line from PLOT.left to `right` at each of `marks`.
const sideAxis = (y, marks, right, [top, bottom], title, unit = "") => [
  ...marks.flatMap((tick) => [
    stroke(`M${point(PLOT.left, y(tick))}H${right}`, GRID),
    textAt(PLOT.left - 8, y(tick) + 4, "end", minus(tick) + unit),
  ]),
  uprightTitle(top, bottom, escaped(title)),
];

function nullPlot(contrast, set) {
  const { first, counts } = contrast.plots.nulls[set.nullRow];
  const { left, right } = PLOT;
  const [top, bottom] = [26, 136];
  const edge = (bin) => (2 * (first + bin)) / data.nullBins - 1;
  const reach = 1.1 * Math.max(-edge(0), edge(counts.length), Math.abs(set.es));
  const x = scale(-reach, reach, left, right);
  const percents = counts.map((count) => (100 * count) / contrast.permutations);
  const tallest = Math.max(...percents);
  const y = scale(0, tallest, bottom, top);
  const outline = percents.map((share, bin) => `V${y(share)}H${x(edge(bin + 1))}`).join("");
  const colour = set.atBottom ? DOWN : UP;
  const observed = `Observed ES = ${fixed(set.es)}`;
  const parts = [
    ...sideAxis(y, ticks(0, tallest, 4), right, [top, bottom], `${capitalised(drawOf(contrast))}s`, "%"),
    markup("path", { d: `M${x(edge(0))} ${bottom}${outline}V${bottom}Z`, fill: PALE }),
    stroke(`M${x(set.es)} ${top - 18}V${bottom}`, colour, { class: "observed", "stroke-width": 2 }),
    textAt(x(set.es) + (set.atBottom ? 6 : -6), top - 8, set.atBottom ? "start" : "end", observed, { fill: colour, ...BOLD_TEXT }),
    ...bottomAxis(x, bottom, -reach, reach, "Enrichment score (ES) under the null"),
  ];
  return drawing({ width: PLOT.width, height: bottom + 44, parts });
}
