// A linear model's views of its data: the PCA of the samples, and the mean-variance trend.

// Okabe and Ito's colours, which stay apart with colour blindness. Shapes back them up.
const CLASS_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00", INK];
const CLASS_SHAPES = [
  "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0",
  "m0 -6l6 10.5h-12z",
  "m-4.5 -4.5h9v9h-9z",
  "m0 -6.5l6.5 6.5l-6.5 6.5l-6.5 -6.5z",
];
const MOST_CLASSES_IN_KEY = 16;
const MOST_NAMED_SAMPLES = 24;

function padded([low, high], share) {
  const margin = (high - low || Math.abs(high) || 1) * share;
  return [low - margin, high + margin];
}

const SCATTER = { top: 14, bottom: 324, height: 368 };

// Scales and axes for a plot of `xs` against `ys` that ends at `right`.
function scatterAxes(xs, ys, titles, right, margin) {
  const { top, bottom } = SCATTER;
  const [across, up] = [padded(boundsOf(xs), margin), padded(boundsOf(ys), margin)];
  const x = scale(...across, PLOT.left, right);
  const y = scale(...up, bottom, top);
  const axes = [
    ...sideAxis(y, ticks(...up, 7), right, [top, bottom], titles[1]),
    stroke(`M${PLOT.left} ${top}V${bottom}`, INK),
    ...bottomAxis(x, bottom, ...across, titles[0]),
  ];
  return { x, y, axes };
}

// How to mark each of `values`: by class, or along a scale if they are many numbers. The
// classes that are compared come first, to be blue and red as on the rest of the page.
function marking(values, { negative, positive }) {
  const sorted = [...values].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const compared = [negative, positive].filter((end) => values.includes(end));
  const classes = [...new Set([...compared, ...sorted])];
  if (classes.length > CLASS_COLOURS.length && classes.every((value) => isFinite(value))) {
    const [low, high] = boundsOf(classes.map(Number));
    const position = scale(low, high, -1, 1);
    return {
      key: [4, 3, 2, 1, 0].map((i) => String(Number((low + ((high - low) * i) / 4).toPrecision(3)))),
      markOf: (value) => [CLASS_SHAPES[0], blueToRed(position(Number(value)))],
    };
  }
  const among = (list, value) => list[classes.indexOf(value) % list.length];
  return {
    key: classes,
    markOf: (value) => [among(CLASS_SHAPES, value), among(CLASS_COLOURS, value)],
  };
}

function pcaPlot(contrast, covariate) {
  const { samples, pc1, pc2, shares } = contrast.plots.pca;
  const right = 470;
  const titles = shares.map((share, i) => `PC${i + 1} (${fixed(100 * share, 0)} % of variance)`);
  const { x, y, axes } = scatterAxes(pc1, pc2, titles, right, 0.1);
  const values = samples.map((sample) => covariate?.values[sample] ?? "");
  const { key, markOf } = marking(values, contrast);
  const mark = (cx, cy, value, tip) => {
    const [shape, colour] = markOf(value);
    return markup("path", { d: `M${point(cx, cy)}${shape}`, fill: colour, stroke: SOFT }, tip);
  };
  const names = samples.map((sample) => data.model.samples[sample]);
  // A name is left out where it would cover an earlier one.
  const placed = [];
  const nameOf = (name, i) => {
    const text = shortened(name, 16);
    const box = { x: x(pc1[i]), y: y(pc2[i]) - 10, width: widest([text]) * (10 / 12) };
    const covers = (other) =>
      Math.abs(other.x - box.x) < (other.width + box.width) / 2 && Math.abs(other.y - box.y) < 11;
    if (placed.some(covers)) return "";
    placed.push(box);
    return textAt(box.x, box.y, "middle", escaped(text), { "font-size": 10, fill: SOFT });
  };
  const keyLine = (i) => SCATTER.top + 30 + 18 * i;
  const more = key.length - MOST_CLASSES_IN_KEY;
  const marks = names.map((name, i) => mark(x(pc1[i]), y(pc2[i]), values[i], tooltip(`${name} ${values[i]}`.trim())));
  const parts = [...axes, markup("g", { class: "samples" }, marks.join(""))];
  if (names.length <= MOST_NAMED_SAMPLES) parts.push(...names.map(nameOf));
  if (covariate) {
    const entries = key.slice(0, MOST_CLASSES_IN_KEY).map(
      (value, i) => mark(right + 22, keyLine(i) - 4, value) + textAt(right + 36, keyLine(i), "start", escaped(shortened(minus(value), 16))),
    );
    if (more > 0) entries.push(textAt(right + 36, keyLine(MOST_CLASSES_IN_KEY), "start", `and ${more} more`));
    const title = textAt(right + 16, SCATTER.top + 10, "start", escaped(shortened(covariate.name, 18)), BOLD_TEXT);
    parts.push(markup("g", { class: "key" }, title + entries.join("")));
  }
  return drawing({ width: PLOT.width, height: SCATTER.height, parts });
}

// Square roots, as in limma's plotSA, keep a few wild genes from flattening the rest.
function trendPlot({ means, sds, priorSds }) {
  const [roots, trend] = [sds.map(Math.sqrt), priorSds.map(Math.sqrt)];
  const unit = data.model.values === "counts" ? "log2 CPM" : "log value";
  const titles = [`Mean ${unit}`, "Square root of residual SD"];
  const { x, y, axes } = scatterAxes(means, [...roots, ...trend], titles, PLOT.right, 0.03);
  const points = (values) => values.map((value, i) => point(x(means[i]), y(value)));
  const parts = [
    ...axes,
    stroke(`M${points(roots).join("h0M")}h0`, GREY, { class: "fits", "stroke-width": 2.4, "stroke-linecap": "round", opacity: 0.6 }),
    stroke(`M${points(trend).join("L")}`, UP, { class: "trend", "stroke-width": 2 }),
  ];
  return drawing({ width: PLOT.width, height: SCATTER.height, parts });
}

// The covariate whose classes the contrast compares, or which it names, or else the last.
function testedCovariate({ positive, negative }) {
  const { covariates } = data.model;
  return (
    covariates.findLast(({ values }) => values.includes(positive) && values.includes(negative)) ??
    covariates.findLast(({ name }) => positive === `higher ${name}`) ??
    covariates.at(-1)
  );
}

function pcaFigure(contrast) {
  const { covariates, pcaGenes } = data.model;
  const holder = html("div", {});
  const caption =
    `Principal components of the ${commas(Math.min(pcaGenes, contrast.genes))} most variable ` +
    "genes, with no covariate removed. A sample far from its group may be an outlier or mislabelled.";
  const show = (covariate) => {
    const picture = pcaPlot(contrast, covariate);
    fill(holder, figure("pca", `PCA of ${contrast.name}`, picture, caption));
  };
  const tested = testedCovariate(contrast);
  show(tested);
  const options = covariates.map((covariate) =>
    html("option", { selected: covariate === tested && "" }, covariate.name),
  );
  const change = (event) => show(covariates[event.target.selectedIndex]);
  const chooser = html("select", { id: "colour", change }, options);
  return html(
    "div",
    {},
    holder,
    covariates.length > 1 && html("label", { class: "controls" }, "Colour by", chooser),
  );
}

function sampleViews(contrast) {
  const { trend } = contrast.plots;
  const shown = trend.means.length;
  const caption = [
    "Each dot is a gene, and the line is the trend that its variance is moderated towards. ",
    shown < contrast.genes &&
      `${commas(shown)} of ${counted(contrast.genes, "gene")} are shown, evenly spaced by mean.`,
  ];
  return [
    html("h2", {}, "Samples and variances"),
    html(
      "div",
      { class: "twin" },
      pcaFigure(contrast),
      shown > 0 &&
        figure("trend", `Mean-variance trend of ${contrast.name}`, trendPlot(trend), caption),
    ),
  ];
}
