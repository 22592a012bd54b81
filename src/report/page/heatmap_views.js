// The heat maps of heatmaps.js, filled from the page's data and made to answer a click.

// Nothing if the page lacks one of the genes.
function expressionPlot(contrast, genes, picture = expressionPicture) {
  const { expression } = contrast.plots;
  expression.byGene ??= new Map(expression.genes.map((gene, i) => [gene, expression.rows[i]]));
  const rows = genes.map((gene) => expression.byGene.get(gene));
  if (rows.includes(undefined)) return undefined;
  const given = {
    rows,
    genes: genes.map((gene) => shortened(data.genes[gene], 30)),
    samples: expression.samples.map((name) => shortened(name, 24)),
    phenotype: {
      labels: expression.labels,
      levels: contrast.phenotype.levels,
      continuous: contrast.phenotype.continuous,
      positive: contrast.positive,
      negative: contrast.negative,
    },
  };
  return svgElement(svgDocument(picture(given, PAGE_ROOM)));
}

function nesPlot(choose) {
  const { sets, contrasts, nes, verdicts } = data.nesMap;
  const rows = sets.map((set, i) => {
    const own = (values) => values.slice(i * contrasts.length, (i + 1) * contrasts.length);
    const are = (verdict) => own(verdicts).map((each) => each === verdict);
    const marks = { significant: are(SIGNIFICANT), ifIndependent: are(IF_INDEPENDENT) };
    return { set, name: data.sets[set].name, values: own(nes), ...marks };
  });
  const columns = contrasts.map((index) => shortened(data.contrasts[index].name, 32));
  const picture = contrastsPicture({ rows, columns, keyTitle: "NES", signed: true }, PAGE_ROOM);
  const { xs, ys } = picture;
  const cell = (row, i, index, j) => {
    const place = { x: xs[j], y: ys[i], width: xs[j + 1] - xs[j], height: ys[i + 1] - ys[i] };
    return svg(
      "g",
      { click: () => choose(index, row.set), cursor: "pointer" },
      svg("title", {}, `${row.name}\n${data.contrasts[index].name}: NES ${fixed(row.values[j])}`),
      svg("rect", { ...place, "fill-opacity": 0 }),
    );
  };
  const element = svgElement(svgDocument(picture));
  element.querySelectorAll(".column").forEach((head, j) => {
    build(head, pressable(columns[j], () => choose(contrasts[j])), []);
  });
  const cells = picture.rows.map((row, i) => contrasts.map((index, j) => cell(row, i, index, j)));
  return build(element, {}, cells);
}
