// The overview of the top sets, and a set's enrichment plot and null distribution.

const OVERVIEW_SETS = 20;
const NEAREST_SETS = 10;

// The first of `candidates`, which are best first: only those with adjusted p ≤ 0.05, if there are any.
function overviewRows(candidates) {
  const rows = candidates.filter((row) => row.nes !== null);
  const passing = rows.filter((row) => row.significant || row.ifIndependent);
  const shown = passing.length > 0 ? passing.slice(0, OVERVIEW_SETS) : rows.slice(0, NEAREST_SETS);
  return shown.sort((a, b) => b.nes - a.nes);
}

function overviewPlot(contrast, rows, choose) {
  const pitch = 22;
  const top = 30;
  const names = rows.map((row) => shortened(row.name, 72));
  const left = widest(names) + 22;
  const right = Math.max(left + 460, 900);
  const bottom = top + pitch * rows.length + 4;
  const reach = 1.08 * Math.max(1, ...rows.map((row) => Math.abs(row.nes)));
  const x = scale(-reach, reach, left, right);
  const titles = [...(data.robust ? ["Robust adj. p"] : []), "Adjusted p", "Genes", "Sets in theme"];
  // Each column is as wide as its title, in bold, and a gap.
  const columns = titles.map((_, i) =>
    titles.slice(0, i + 1).reduce((end, title) => end + 1.15 * widest([title]) + 22, right),
  );
  const bold = { "font-weight": "bold" };

  const bars = rows.map((row, i) => {
    const y = top + pitch * i;
    const inTheme = row.significant || row.ifIndependent ? commas(1 + (row.representative ?? row).similar.length) : "–";
    const pvalues = data.robust ? [row.robust, row.padj] : [row.padj];
    const cells = [...pvalues.map((p) => probability(log10(p), svgPower)), row.size ?? "NA", inTheme];
    return svg(
      "g",
      pressable(`${row.name}, NES ${fixed(row.nes)}`, () => choose(row)),
      svg("title", {}, row.name),
      svg("rect", { y, width: columns.at(-1) + 8, height: pitch, fill: i % 2 ? "#fff" : "#f4f6f8" }),
      label(left - 14, y + 15, "end", names[i]),
      svg("rect", {
        x: x(Math.min(row.nes, 0)),
        y: y + 4,
        width: x(Math.abs(row.nes)) - x(0),
        height: pitch - 8,
        ...sideStyle(row, row.nes < 0),
      }),
      cells.map((cell, column) => label(columns[column], y + 15, "end", cell)),
    );
  });
  return drawing(
    columns.at(-1) + 8,
    bottom + 44,
    label(x(0) - 8, 20, "end", `← ${shortened(contrast.negative, 32)}`, { ...bold, fill: DOWN }),
    label(x(0) + 8, 20, "start", `${shortened(contrast.positive, 32)} →`, { ...bold, fill: UP }),
    titles.map((title, column) => label(columns[column], 20, "end", title, bold)),
    bars,
    line(`M${x(0)} ${top}V${bottom}`, INK),
    bottomAxis(x, bottom, -reach, reach, "Normalised enrichment score (NES)"),
  );
}

function enrichmentPlot(contrast, set) {
  const text = enrichmentSvg(contrast, contrast.plots.scores, set);
  return document.adoptNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement);
}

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
  return drawing(
    PLOT.width,
    bottom + 44,
    ticks(0, tallest, 4).map((tick) => [
      line(`M${left} ${y(tick)}H${right}`, GRID),
      label(left - 8, y(tick) + 4, "end", `${tick}%`),
    ]),
    label(0, 0, "middle", `${capitalised(drawOf(contrast))}s`, {
      transform: `translate(16 ${(top + bottom) / 2}) rotate(-90)`,
      "font-size": 13,
    }),
    svg("path", { d: `M${x(edge(0))} ${bottom}${outline}V${bottom}Z`, fill: PALE }),
    line(`M${x(set.es)} ${top - 18}V${bottom}`, colour, { class: "observed", "stroke-width": 2 }),
    label(x(set.es) + (set.atBottom ? 6 : -6), top - 8, set.atBottom ? "start" : "end", observed, {
      fill: colour,
      "font-weight": "bold",
    }),
    bottomAxis(x, bottom, -reach, reach, "Enrichment score (ES) under the null"),
  );
}
