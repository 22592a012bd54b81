// Puts the page together, and keeps it on the chosen contrast and set.

let current;
const table = new EnrichmentTable(showSet);

const drawHint = (name) => html("code", {}, `permsea report DIR --plot '${name}'`);

function leadingEdge(set) {
  const shown = set.edge.slice(0, data.heatMapGenes);
  const picture = current.plots.expression && shown.length > 0 && expressionPlot(current, shown);
  const samples = current.plots.expression?.samples.length;
  const caption = picture && [
    "Expression, scaled gene by gene over the samples. Grey is missing. ",
    shown.length < set.edge.length && `The outermost ${shown.length} genes are shown. `,
    samples < current.phenotype.labelled &&
      `${samples} evenly spaced samples of ${commas(current.phenotype.labelled)} are shown. `,
  ];
  return [
    html("h2", {}, "Leading edge"),
    html(
      "p",
      {},
      `${commas(set.edge.length)} of the ${counted(set.size, "gene")} of `,
      html("strong", {}, set.name),
      " account for its score. The outermost comes first.",
    ),
    geneChips(set.edge.map((gene) => data.genes[gene])),
    picture &&
      current.phenotype.levels.length > 0 &&
      figure("course", `Course of ${set.name}`, expressionPlot(current, shown, coursePicture), "Each thin line is a gene of the heat map below."),
    picture && figure("expression", `Leading edge of ${set.name}`, picture, caption),
    samples && picture === undefined && html("p", {}, "This page had no room for its heat map."),
  ];
}

function showSet(row) {
  table.mark(row);
  const set = detailOf(current, row);
  fill(byId("edge"), set && leadingEdge(set));
  if (data.compact) {
    const how = "Compact results keep no ranked lists to plot. For plots, run this list alone with ";
    const flag = html("code", {}, `--score-column '${current.name}'`);
    fill(byId("plots"), html("p", {}, how, flag, ". It gives the same numbers."));
    return;
  }
  if (!set) {
    const sorry = "This page had no room for the plots of this set. Draw it with ";
    fill(byId("plots"), html("p", {}, sorry, drawHint(row.name)));
    return;
  }
  const { description } = data.sets[set.set];
  fill(
    byId("plots"),
    figure("enrichment", `Enrichment of ${set.name}`, enrichmentPlot(current, set), [
      "The sum rises at each gene of the set. Coloured ticks are the leading edge. ",
      set.representative && `In the theme of ${set.representative.name}. `,
      data.collections.length > 1 && `From ${data.collections[set.collection]}. `,
      description && description !== set.name && `Description: ${description}`,
    ]),
    figure("null", `Null distribution of ${set.name}`, nullPlot(current, set), evidence(set)),
  );
}

function jumpToSet(row) {
  showSet(row);
  byId("detail").focus({ preventScroll: true });
  byId("detail").scrollIntoView();
}

function topSets(id, title, candidates) {
  const rows = overviewRows(candidates);
  if (rows.length === 0) return html("p", {}, "No set has a normalised score.");
  const atTheFloor = rows.some((row) => {
    const set = detailOf(current, row);
    return set?.extreme === 0 && data.pvalMethods[set.method] === "counted";
  });
  const grey = rows.some((row) => row.ifIndependent) && "Grey bars pass only if genes are independent. ";
  const draw = drawOf(current);
  const caption = rows.some((row) => row.significant)
    ? [
        `Up to ${OVERVIEW_SETS} of the best sets, from both directions in turn. Full bars are significant. `,
        grey,
        "Choose one to see its plots.",
      ]
    : [
        "No set is significant. These came nearest. ",
        grey,
        atTheFloor && `No ${draw} reached the best score, so more ${draw}s may change that.`,
      ];
  return figure(id, title, overviewPlot(current, rows, jumpToSet), caption);
}

// With several collections, each has its own figure, the smallest first.
function overview() {
  const title = `Top sets of ${titleOf(current)}`;
  if (data.collections.length < 2) return topSets("top", title, rowsOf(current));
  return current.collections
    .map(({ tested }, index) => ({ tested, index, name: data.collections[index] }))
    .sort((a, b) => a.tested - b.tested)
    .flatMap(({ index, name }) => {
      const rows = rowsOf(current).filter((row) => row.collection === index);
      if (rows.length === 0) return [];
      return [html("h3", {}, name), topSets(`top-${index}`, `${title} in ${name}`, rows)];
    });
}

function jumpToTheme(row) {
  table.openTheme(row);
  jumpToSet(row);
}

function showContrast(index) {
  current = data.contrasts[index];
  document.title = `${titleOf(current)}: gene set enrichment`;
  byId("contrast").value = index;
  fill(byId("title"), titleOf(current));
  fill(byId("compared"), comparison(current));
  byId("assumption").hidden = nullOf(current) !== "genes";
  fill(byId("assumption"), nullOf(current) === "genes" && assumption());
  showCounts(countsOf(current));
  fill(byId("collections"), collectionCounts(current));
  fill(byId("broad-rates"), broadRates(current));
  fill(byId("themes"), themeTable(current, jumpToTheme));
  fill(byId("notices"), noticeBoxes(current));
  fill(byId("overview"), overview());
  fill(byId("samples"), current.plots?.pca && sampleViews(current));
  fill(byId("methods"), methods(current));
  table.show(rowsOf(current));
  showSet(rowsOf(current)[0]);
}

function chooseCell(index, set) {
  showContrast(index);
  const row = rowsOf(current).find((candidate) => candidate.set === set);
  if (row) jumpToSet(row);
  else byId("title").scrollIntoView();
}

function showAllContrasts() {
  const options = data.contrasts.map((contrast, i) => option(i, `${titleOf(contrast)} (${commas(contrast.significant)} significant)`));
  build(byId("contrast"), { change: (event) => showContrast(event.target.value) }, options);
  const { sets, contrasts } = data.nesMap;
  const columns =
    contrasts.length < data.contrasts.length
      ? `the ${contrasts.length} of ${commas(data.contrasts.length)} contrasts that have the most ` +
        "significant sets"
      : `every contrast${data.contrasts.length < data.allContrasts ? " of this page" : ""}`;
  const caption =
    `NES of the ${counted(sets.length, "set")} that lead most often, in ${columns}. A dot marks ` +
    `${DECIDING_P} ≤ 0.05, ${data.robust ? "a ring a set that passes only if genes are independent, " : ""}` +
    "and grey a set with no NES. The whole matrix is in " +
    (data.compact ? "results.h5." : "nes.tsv.");
  fill(byId("nes-map"), figure("nes", "NES by contrast", nesPlot(chooseCell), caption));
  byId("chooser").hidden = byId("across").hidden = false;
}

build(byId("collection"), {}, data.collections.map((name, i) => option(i, name)));
byId("collection").hidden = data.collections.length < 2;
byId("show").querySelector("[value=significant]").textContent = `${capitalised(DECIDING_P)} ≤ 0.05`;
if (!data.robust) byId("show").querySelector("[value=passing]").remove();
if (data.screen) showScreen();
if (data.nesMap) showAllContrasts();
showContrast(0);
showRunRecord();
