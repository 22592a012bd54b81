// The run, as page_data.cpp wrote it. Its rows come as columns, and are unpacked when first shown.

const data = JSON.parse(byId("data").textContent);
const settings = new Map(data.run.settings);

const rowAt = (columns, index) =>
  Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[index]]));

// Best first. A representative lists the rest of its theme in `similar`.
function rowsOf(contrast) {
  if (contrast.unpacked) return contrast.unpacked;
  const { set, size, es, nes, log10p, padj, fdr, fwer, theme } = contrast.rows;
  const representatives = new Map();
  contrast.unpacked = set.map((id, index) => {
    const row = {
      index,
      set: id,
      name: data.sets[id].name,
      size: size[index] || null, // Compact results may not know it.
      es: es[index],
      atBottom: es[index] < 0,
      nes: nes[index],
      log10p: log10p[index],
      padj: padj[index],
      fdr: fdr[index],
      fwer: fwer[index],
      collection: data.sets[id].collection,
      significant: theme[index] >= 0,
      representative: representatives.get(theme[index]),
      similar: [],
    };
    row.representative?.similar.push(row);
    if (theme[index] === id) representatives.set(id, row);
    return row;
  });
  return contrast.unpacked;
}

const plottedRows = (contrast) => contrast.plots?.rows.extreme.length ?? 0;

// `row` with what its plots need, or nothing if the page has no room for that.
function detailOf(contrast, row) {
  if (row.index >= plottedRows(contrast)) return undefined;
  const { plots } = contrast;
  plots.rankOf ??= new Map(plots.genes.map((gene, rank) => [gene, rank]));
  const hits = data.sets[row.set].members
    .map((gene) => plots.rankOf.get(gene))
    .filter((rank) => rank !== undefined)
    .sort((a, b) => a - b);
  const detail = { ...row, ...rowAt(plots.rows, row.index), hits };
  const outermostFirst = detail.atBottom ? [...hits].reverse() : hits;
  detail.edge = outermostFirst.slice(0, detail.edgeSize).map((rank) => plots.genes[rank]);
  return detail;
}

// Whether a row's name holds every word of `query`, or its set holds the gene of that name.
function matcher(query) {
  const sought = query.trim().toLowerCase();
  if (!sought) return () => true;
  const words = sought.split(/\s+/);
  const genes = data.genes.flatMap((name, gene) => (name.toLowerCase() === sought ? gene : []));
  return (row) =>
    words.every((word) => row.name.toLowerCase().includes(word)) ||
    genes.some((gene) => data.sets[row.set].members?.includes(gene));
}
