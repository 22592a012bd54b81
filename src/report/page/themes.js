// The table of themes: a line for each story that the significant sets tell.

const THEME_ROWS = 40;
const THEME_GENES = 6;

// The genes that are in the most of these sets' leading edges. Of equals, the first met.
function commonestGenes(contrast, rows) {
  const counts = new Map();
  for (const row of rows) {
    for (const gene of detailOf(contrast, row)?.edge ?? []) counts.set(gene, (counts.get(gene) ?? 0) + 1);
  }
  const ranked = [...counts].sort(([, a], [, b]) => b - a);
  return ranked.slice(0, THEME_GENES).map(([gene]) => data.genes[gene]);
}

function themeTable(contrast, choose) {
  const leaders = rowsOf(contrast).filter((row) => row.significant && !row.representative);
  if (!leaders.some((row) => row.similar.length > 0)) return false;
  const rows = leaders.slice(0, THEME_ROWS).map((row) => [
    plainButton(breakable(row.name), () => choose(row)),
    commonestGenes(contrast, [row, ...row.similar]).join(", "),
    commas(1 + row.similar.length),
    nesCell(row),
    htmlProbability(log10(decidingP(row))),
  ]);
  return [
    html("h2", {}, "Themes"),
    html(
      "p",
      {},
      "Sets with adjusted p ≤ 0.05 that owe their scores to the same genes make a theme. It bears the ",
      "name, NES and adjusted p of its best set, which need not describe the others: choose it to list them. ",
      leaders.length > THEME_ROWS && `These are the best ${THEME_ROWS} of ${commas(leaders.length)}.`,
    ),
    plainTable(["Best set", "Commonest leading genes", "Sets", "NES", data.robust ? "Robust adj. p" : "Adj. p"], rows, 2),
  ];
}
