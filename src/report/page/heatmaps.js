// The leading edge by sample, and NES by contrast.

const MISSING = "#b9bfc6";

function colourKey(x, y, reach, title) {
  const [steps, height] = [25, 4];
  const colour = (step) => diverging(1 - (2 * step) / (steps - 1));
  return [
    label(x, y + 10, "start", title, { "font-weight": "bold" }),
    svg(
      "g",
      { "shape-rendering": "crispEdges" },
      Array.from({ length: steps }, (_, step) =>
        svg("rect", { x, y: y + 20 + step * height, width: 14, height, fill: colour(step) }),
      ),
    ),
    [reach, 0, -reach].map((value, i) => label(x + 20, y + 28 + 46 * i, "start", minus(value))),
  ];
}

// Cells of one colour share a path, which keeps 10,000 of them quick to draw and small to save.
function cellGrid(colours, left, top, width, height) {
  const paths = new Map();
  colours.forEach((row, i) =>
    row.forEach((colour, j) => {
      const cell = `M${left + j * width} ${top + i * height}h${width}v${height}h${-width}z`;
      paths.set(colour, (paths.get(colour) ?? "") + cell);
    }),
  );
  const cells = [...paths].map(([colour, d]) => svg("path", { d, fill: colour }));
  return svg("g", { class: "cells", "shape-rendering": "crispEdges" }, cells);
}

// Above the samples: their two classes, or a bar for each value of a continuous phenotype.
function phenotypeStrip(contrast, labels, left, width) {
  const x = (sample) => left + sample * width;
  const bold = { "font-weight": "bold" };
  const names = [
    label(x(0), 14, "start", shortened(contrast.positive, 30), bold),
    label(x(labels.length), 14, "end", shortened(contrast.negative, 30), bold),
  ];
  const bar = (from, to, height, colour) =>
    svg("rect", { x: x(from), y: 32 - height, width: x(to) - x(from), height, fill: colour });
  if (contrast.phenotype.continuous) {
    const height = scale(labels.at(-1), labels[0], 1, 14);
    return [names, labels.map((value, i) => bar(i, i + 1, height(value) || 1, SOFT))];
  }
  const split = labels.filter((value) => value === 1).length;
  return [names, bar(0, split, 11, INK), bar(split, labels.length, 11, "#e0a030")];
}

// Nothing if the page lacks one of the genes.
function expressionPlot(contrast, genes) {
  const { expression } = contrast.plots;
  expression.byGene ??= new Map(expression.genes.map((gene, i) => [gene, expression.rows[i]]));
  const rows = genes.map((gene) => expression.byGene.get(gene));
  if (rows.includes(undefined)) return undefined;

  const count = expression.samples.length;
  const width = Math.max(4, Math.min(Math.floor(900 / count), Math.max(18, Math.ceil(380 / count))));
  const [top, pitch] = [36, 14];
  const names = genes.map((gene) => shortened(data.genes[gene], 30));
  const samples = width >= 12 ? expression.samples.map((name) => shortened(name, 24)) : [];
  const left = widest(names) + 12;
  const right = left + count * width;
  const bottom = top + pitch * rows.length;
  const colourOf = (letter) =>
    letter === " " ? MISSING : diverging((letter.charCodeAt(0) - "m".charCodeAt(0)) / 12);
  const colours = rows.map((row) => [...row].map(colourOf));
  const small = { "font-size": 11 };
  return drawing(
    right + 80,
    Math.max(bottom + widest(samples) + 12, top + 130),
    phenotypeStrip(contrast, expression.labels, left, width),
    cellGrid(colours, left, top, width, pitch),
    names.map((name, i) => label(left - 6, top + pitch * i + 11, "end", name, small)),
    samples.map((name, j) => {
      const transform = `translate(${left + (j + 0.5) * width + 4} ${bottom + 6}) rotate(-90)`;
      return label(0, 0, "end", name, { ...small, transform });
    }),
    colourKey(right + 18, top, 2.4, "z-score"),
  );
}

// The rows of data.nesMap, gathered by the contrast in which each is strongest.
function nesRows() {
  const { sets, contrasts, nes, significant } = data.nesMap;
  const rows = sets.map((set, i) => {
    const own = (values) => values.slice(i * contrasts.length, (i + 1) * contrasts.length);
    const sizes = own(nes).map(Math.abs);
    const strongest = sizes.indexOf(Math.max(...sizes));
    return { set, nes: own(nes), significant: own(significant), strongest };
  });
  return rows.sort((a, b) => a.strongest - b.strongest || b.nes[b.strongest] - a.nes[a.strongest]);
}

function nesPlot(choose) {
  const { contrasts } = data.nesMap;
  const rows = nesRows();
  const names = rows.map((row) => shortened(data.sets[row.set].name, 64));
  const titles = contrasts.map((index) => shortened(data.contrasts[index].name, 32));
  const [width, pitch] = [Math.max(20, Math.min(44, Math.floor(640 / contrasts.length))), 17];
  const slant = Math.ceil(0.72 * widest(titles));
  const [left, top] = [widest(names) + 14, slant + 22];
  const right = left + width * contrasts.length;
  const reach = Math.max(2, Math.round(Math.max(...data.nesMap.nes.map(Math.abs))));
  const colours = rows.map((row) => row.nes.map((v) => (v === null ? MISSING : diverging(v / reach))));

  const cell = (row, i, index, j) => {
    const [x, y] = [left + j * width, top + i * pitch];
    const tip = `${data.sets[row.set].name}\n${data.contrasts[index].name}: NES ${fixed(row.nes[j])}`;
    const dot = Math.abs(row.nes[j]) > 0.7 * reach ? "#fff" : INK;
    return svg(
      "g",
      { click: () => choose(index, row.set), cursor: "pointer" },
      svg("title", {}, tip),
      svg("rect", { x, y, width, height: pitch, "fill-opacity": 0, stroke: "#fff" }),
      row.significant[j] === 1 &&
        svg("circle", { cx: x + width / 2, cy: y + pitch / 2, r: 2.2, fill: dot }),
    );
  };
  return drawing(
    right + Math.max(80, slant),
    top + Math.max(pitch * rows.length + 6, 130),
    cellGrid(colours, left, top, width, pitch),
    rows.map((row, i) => contrasts.map((index, j) => cell(row, i, index, j))),
    names.map((name, i) => label(left - 8, top + pitch * i + 13, "end", name)),
    titles.map((title, j) => {
      const transform = `translate(${left + (j + 0.5) * width} ${top - 6}) rotate(-45)`;
      const button = pressable(title, () => choose(contrasts[j]));
      return svg("g", button, label(0, 0, "start", title, { transform }));
    }),
    colourKey(right + 18, top, reach, "NES"),
  );
}
