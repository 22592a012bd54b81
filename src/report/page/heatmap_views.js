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
  return drawing(picture(given, PAGE_ROOM));
}

// The indices of `profiles` as the leaves of their tree, by average linkage of their cosines.
function clustered(profiles) {
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  const likeness = profiles.map((a) => profiles.map((b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0));
  const between = (a, b) => a.reduce((sum, i) => b.reduce((more, j) => more + likeness[i][j], sum), 0) / a.length / b.length;
  const clusters = profiles.map((_, i) => [i]);
  while (clusters.length > 1) {
    const pairs = clusters.flatMap((a, i) => clusters.slice(0, i).map((b, j) => [between(a, b), i, j]));
    const [, i, j] = pairs.reduce((best, pair) => (pair[0] > best[0] ? pair : best));
    clusters[j].push(...clusters.splice(i, 1)[0]);
  }
  return clusters[0] ?? [];
}

function nesPlot(choose) {
  const { sets, nes, verdicts, contrasts: listed } = data.nesMap;
  const nesAt = (i, j) => nes[i * listed.length + j];
  const arranged = (profiles) => (data.screen ? clustered(profiles) : [...profiles.keys()]);
  const order = arranged(listed.map((_, j) => sets.map((_, i) => nesAt(i, j))));
  const contrasts = order.map((j) => listed[j]);
  const rows = arranged(sets.map((_, i) => order.map((j) => nesAt(i, j)))).map((i) => {
    const set = sets[i];
    const own = (values) => order.map((j) => values[i * listed.length + j]);
    const are = (verdict) => own(verdicts).map((each) => each === verdict);
    const marks = { significant: are(SIGNIFICANT), ifIndependent: are(IF_INDEPENDENT) };
    return { set, name: data.sets[set].name, values: own(nes), ...marks };
  });
  const columns = contrasts.map((index) => shortened(data.contrasts[index].name, 32));
  const undirected = contrasts.filter((index) => data.contrasts[index].joint).map((index) => data.contrasts[index].name);
  const notes = undirected.length > 0 ? [`${undirected.join(", ")}: red means more change, in either direction.`] : [];
  const picture = contrastsPicture({ rows, columns, notes, keyTitle: "NES", signed: true, isOrdered: Boolean(data.screen) }, PAGE_ROOM);
  const cell = (row, i, index, j) => ({
    xs: picture.xs.slice(j),
    ys: picture.ys.slice(i),
    tip: `${row.name}\n${data.contrasts[index].name}: NES ${fixed(row.values[j])}`,
    action: () => choose(index, row.set),
  });
  const element = drawing(picture, picture.rows.flatMap((row, i) => contrasts.map((index, j) => cell(row, i, index, j))));
  element.querySelectorAll(".column").forEach((head, j) => {
    build(head, pressable(columns[j], () => choose(contrasts[j])), []);
  });
  return element;
}
