// The run, as page_data.cpp wrote it. Its rows come as columns, and are unpacked when first shown.

const settings = new Map(data.run.settings);
const IS_PERTURB = settings.get("mode") === "perturb";

// As Verdict in core/verdict.hpp numbers them.
const [SIGNIFICANT, IF_INDEPENDENT] = [0, 1];

// What decides whether a set is significant.
const DECIDING_P = data.robust ? "robust adjusted p" : "adjusted p";

const hasNoDirection = (contrast) => contrast.joint || settings.get("alternative") === "mixed";

const rowAt = (columns, index) =>
  Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[index]]));

// Best first. The best set of a theme represents it, and lists the rest in `similar`.
function rowsOf(contrast) {
  if (contrast.unpacked) return contrast.unpacked;
  const { set, size, es, nes, log10p, padj, robust, fdr, fwer, theme, verdict } = contrast.rows;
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
      robust: robust?.[index] ?? null,
      fdr: fdr[index],
      fwer: fwer[index],
      collection: data.sets[id].collection,
      significant: verdict[index] === SIGNIFICANT,
      ifIndependent: verdict[index] === IF_INDEPENDENT,
      representative: representatives.get(theme[index]),
      similar: [],
    };
    row.representative?.similar.push(row);
    if (theme[index] >= 0 && !row.representative) representatives.set(theme[index], row);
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
  // As core/placed_members.cpp places them.
  const { members, down } = data.sets[row.set];
  const last = plots.genes.length - 1;
  const placed = members
    .map((gene, i) => [plots.rankOf.get(gene), gene, !contrast.joint && down?.[i]])
    .filter(([rank]) => rank !== undefined)
    .map(([rank, gene, isDown]) => [isDown ? last - rank : rank, gene])
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  let taken = -1;
  const hits = placed.map(([rank], i) => (taken = Math.min(Math.max(rank, taken + 1), last + 1 - placed.length + i)));
  const detail = { ...row, ...rowAt(plots.rows, row.index), hits };
  detail.edge = (detail.atBottom ? placed.reverse() : placed).slice(0, detail.edgeSize).map(([, gene]) => gene);
  return detail;
}

// Whether a row's name holds every word of `sought`, which is in lower case, or its set holds the gene of that name.
function matcher(sought) {
  if (!sought) return () => true;
  const words = sought.split(/\s+/);
  const isSought = (name) => name?.toLowerCase() === sought;
  const genes = data.genes.flatMap((name, gene) => (isSought(name) || isSought(data.ids?.[gene]) ? gene : []));
  return (row) =>
    words.every((word) => row.name.toLowerCase().includes(word)) ||
    genes.some((gene) => data.sets[row.set].members?.includes(gene));
}
