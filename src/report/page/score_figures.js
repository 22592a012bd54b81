// The figures of the report on scores: a heat map, the UMAP and a histogram.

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
      rows: rows.map((row) => ({ ...row, name: shortened(row.name, 60) })),
      columns: columns.map((name) => shortened(name, 28)),
      keyTitle,
      leastCell: 4,
    },
    PAGE_ROOM,
  );
  const element = svgElement(svgDocument(picture));
  element.querySelectorAll(".name").forEach((name, i) => {
    build(name, pressable(picture.rows[i].name, picture.rows[i].choose), []);
  });
  return element;
}

// z is blue below 0 and red above. A score has no such middle, and runs from grey to red.
function cellColours(values, isZ) {
  const sorted = ascending(values);
  const reach = Math.max(Math.ceil(Math.max(quantile(sorted, 0.99), -quantile(sorted, 0.01))), 2);
  const [low, high] = isZ ? [-reach, reach] : [quantile(sorted, 0.01), quantile(sorted, 0.99)];
  const shade = (share) => {
    const value = isZ ? 2 * share - 1 : share;
    const end = value < 0 ? [33, 102, 172] : [178, 24, 43];
    return `rgb(${end.map((level) => Math.round(218 + (level - 218) * Math.abs(value)))})`;
  };
  const shareOf = (value) => Math.min(Math.max((value - low) / (high - low || 1), 0), 1);
  return { low, high, shade, stepOf: (value) => Math.round(24 * shareOf(value)) / 24 };
}

// `labels` has a name and the cells of each group to name on the map.
function umapPlot([xs, ys], values, isZ, labels) {
  const [side, margin] = [500, 14];
  const [sortedX, sortedY] = [ascending(xs), ascending(ys)];
  const span = Math.max(sortedX.at(-1) - sortedX[0], sortedY.at(-1) - sortedY[0]) || 1;
  const axis = (sorted, from, to) => {
    const middle = (sorted[0] + sorted.at(-1)) / 2;
    return scale(middle - span / 2, middle + span / 2, from, to);
  };
  const [x, y] = [axis(sortedX, margin, side - margin), axis(sortedY, side - margin, margin)];
  const { low, high, shade, stepOf } = cellColours(values, isZ);

  // Cells of one colour share a path, and the strongest colours lie on top.
  const paths = new Map();
  values.forEach((value, i) => {
    if (xs[i] === null || ys[i] === null) return;
    const step = value === null ? null : stepOf(value);
    paths.set(step, `${paths.get(step) ?? ""}M${x(xs[i]).toFixed(1)} ${y(ys[i]).toFixed(1)}h0`);
  });
  const strength = (step) => (step === null ? -1 : isZ ? Math.abs(step - 0.5) : step);
  const dot = { "stroke-width": values.length > 4000 ? 3 : 4.5, "stroke-linecap": "round" };
  const dots = [...paths]
    .sort(([a], [b]) => strength(a) - strength(b))
    .map(([step, d]) => line(d, step === null ? GREY : shade(step), dot));

  const halo = { stroke: "#fff", "stroke-width": 3, "paint-order": "stroke", "font-weight": "bold" };
  const names = labels.map(({ name, cells }) => {
    const median = (places) => quantile(ascending(cells.map((cell) => places[cell])), 0.5);
    return label(x(median(xs)), y(median(ys)), "middle", shortened(name, 24), halo);
  });
  const key = Array.from({ length: 25 }, (_, i) =>
    svg("rect", { x: side + 16, y: 40 + 5 * i, width: 14, height: 5.5, fill: shade(1 - i / 24) }),
  );
  return drawing(
    620,
    side,
    svg("g", { class: "cells" }, dots),
    names,
    label(side + 16, 28, "start", isZ ? "z" : "Score", { "font-weight": "bold" }),
    key,
    label(side + 36, 49, "start", brief(high)),
    label(side + 36, 165, "start", brief(low)),
  );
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
  return drawing(
    620,
    176,
    bars.map((count, i) => svg("rect", { ...bar(count, i), height: 130 - y(count), fill: GREY })),
    label(44, 18, "end", commas(Math.max(...bars))),
    label(44, 130, "end", "0"),
    bottomAxis(x, 130, low, high, title),
  );
}
