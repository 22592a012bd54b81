// Draws one set on its contrast's frame, as figure.cpp does for `permsea report --plot`.

// The running sum before and after each hit.
function runningSum(scores, hits, exponent) {
  const sizes = hits.map((rank) => Math.abs(scores[rank]));
  const largest = sizes.reduce((a, b) => Math.max(a, b), 0);
  const weights = sizes.map((size) => (largest === 0 ? 1 : (size / largest) ** exponent));
  const total = weights.reduce((a, b) => a + b, 0);
  let gained = 0;
  return hits.map((rank, i) => {
    const lost = (rank - i) / (scores.length - hits.length);
    const before = gained / total - lost;
    gained += weights[i];
    return { before, after: gained / total - lost };
  });
}

function heading(name) {
  const from = Math.floor((name.length * 9) / 20);
  const gap = name.length > 56 ? name.slice(from).search(/[ _]/) : -1;
  const lines = gap < 0 ? [name] : [name.slice(0, from + gap + 1), name.slice(from + gap + 1)];
  const size = Math.min(15, ...lines.map((text) => 840 / text.length));
  const style = { "font-size": size.toFixed(1), "font-weight": "bold" };
  return lines.map((text, i) => label(310, 38 - 18 * (lines.length - 1 - i), "middle", text, style));
}

function enrichmentPlot(contrast, set) {
  const area = data.frameArea;
  const { hits } = set;
  const steps = runningSum(contrast.plots.scores, hits, contrast.weight);
  const low = steps.reduce((least, step) => Math.min(least, step.before), 0);
  const high = steps.reduce((most, step) => Math.max(most, step.after), 0);
  const margin = Math.max(high - low, 0.01) / 20;
  const x = scale(0, contrast.genes, area.left, area.right);
  const y = scale(low - margin, high + margin, area.sumBottom, area.sumTop);
  const point = (rank, sum) => `${x(rank).toFixed(1)} ${y(sum).toFixed(1)}`;

  const corners = hits.flatMap((rank, i) => [
    point(rank, steps[i].before),
    point(rank + 1, steps[i].after),
  ]);
  const marks = (leading) =>
    hits
      .filter((_, i) => (set.atBottom ? hits.length - 1 - i : i) < set.edgeSize === leading)
      .map((rank) => `M${x(rank + 0.5).toFixed(1)} ${area.hitsTop}V${area.hitsBottom}`)
      .join("");
  const peak = set.atBottom ? hits[hits.length - set.edgeSize] : hits[set.edgeSize - 1] + 1;
  const colour = set.atBottom ? DOWN : UP;
  const caption = [
    `NES = ${fixed(set.nes)}, p = `,
    probability(set.log10p, svgPower),
    ", adjusted p = ",
    probability(log10(set.padj), svgPower),
    `, ${counted(set.size, "gene")}`,
  ];

  const frame = new DOMParser().parseFromString(contrast.plots.frame, "image/svg+xml");
  return build(document.adoptNode(frame.documentElement), {}, [
    heading(set.name),
    label(310, 58, "middle", caption, { "font-size": 13, fill: SOFT }),
    ticks(low - margin, high + margin, 7).map((tick) => [
      line(`M${point(0, tick)}H${area.right}`, tick === 0 ? GREY : GRID),
      label(area.left - 8, y(tick) + 4, "end", minus(tick)),
    ]),
    set.edgeSize > 0 &&
      line(`M${point(peak, set.es)}V${area.hitsTop}`, colour, { "stroke-dasharray": "4 3" }),
    line(`M${area.left} ${area.sumTop}V${area.sumBottom}`, INK),
    line(marks(false), GREY, { class: "hits" }),
    line(marks(true), colour, { class: "leading" }),
    line(`M${[point(0, 0), ...corners, point(contrast.genes, 0)].join("L")}`, colour, {
      class: "sum",
      "stroke-width": 2,
      "stroke-linejoin": "round",
    }),
  ]);
}
