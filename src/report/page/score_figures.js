// The figures of the report on scores: a heat map, the embedding and a histogram.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// The values that coded() in score_page.cpp wrote, with null for those that are not defined.
function decoded({ low, high, steps }) {
  return Array.from({ length: steps.length / 2 }, (_, i) => {
    if (steps[2 * i] === " ") return null;
    const step = 64 * DIGITS.indexOf(steps[2 * i]) + DIGITS.indexOf(steps[2 * i + 1]);
    return low + (step / 4095) * (high - low);
  });
}

const brief = (value) => (value === null ? "NA" : minus(Number(value.toPrecision(3))));

// `rows` has a name, values and an action for each set.
function scoreHeatMap(rows, columns, keyTitle) {
  const picture = scorePicture(
    {
      rows: rows.map((row) => ({ ...row, name: shortened(row.name, 60), fullName: row.name })),
      columns: columns.map((name) => shortened(name, 28)),
      keyTitle,
      leastCell: 4,
    },
    PAGE_ROOM,
  );
  return drawing(picture, rowTargets(picture, (row) => row.choose()));
}

function embeddingPlot({ name, xs, ys, labels }, values, isZ) {
  const sorted = ascending(values);
  const ends = [quantile(sorted, 0.01), quantile(sorted, 0.99)];
  const given = { name, xs: decoded(xs), ys: decoded(ys), values, ends, isZ, labels };
  return drawing(embeddingPicture(given, PAGE_ROOM));
}

function histogram(values, title) {
  const sorted = ascending(values);
  const low = sorted[0] ?? 0;
  const high = sorted.at(-1) > low ? sorted.at(-1) : low + 1;
  const bars = Array(Math.min(Math.max(Math.ceil(Math.sqrt(sorted.length)), 8), 50)).fill(0);
  for (const value of sorted) {
    bars[Math.min(Math.floor(((value - low) / (high - low)) * bars.length), bars.length - 1)]++;
  }
  const [x, y] = [scale(low, high, 50, 600), scale(0, Math.max(...bars, 1), 130, 10)];
  const width = 550 / bars.length;
  const bar = (count, i) => ({ x: 50 + i * width, y: y(count), width: width - 1 });
  const parts = [
    ...bars.map((count, i) => markup("rect", { ...bar(count, i), height: 130 - y(count), fill: GREY })),
    textAt(44, 18, "end", commas(Math.max(...bars))),
    textAt(44, 130, "end", "0"),
    ...bottomAxis(x, 130, low, high, title),
  ];
  return drawing({ width: 620, height: 176, parts });
}
