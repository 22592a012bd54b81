// The report on scores: its text, its table of sets, and which figures it shows.

const settings = Object.fromEntries(data.settings);
const controls = Number(settings.permutations);
const METHOD = { ucell: "UCell", aucell: "AUCell", ssgsea: "ssGSEA" }[settings.method];
const UNIT = data.names ? "sample" : "cell";
const HEAT_MAP_ROWS = 40;
const state = { set: data.sets[0], layer: controls > 0 ? 1 : 0 };

const percent = (share) => (share === null ? "NA" : `${(100 * share).toFixed(1)} %`);
const MEANS = [
  ["Mean score", (means) => brief(means[0])],
  ["Mean z", (means) => fixed(means[1])],
  ["p ≤ 0.05", (means) => percent(means[2])],
].slice(0, controls > 0 ? 3 : 1);
const GROUP_TITLES = [`${capitalised(UNIT)}s`, ...MEANS.map(([title]) => title)];

function methodsText() {
  const ranks = commas(settings["max-rank"]);
  const scores = {
    ucell:
      `UCell (Andreatta and Carmona 2021), which counts the top ${ranks} ranks. ` +
      "Tied genes took their mean rank, and genes that were not detected did not count.",
    aucell:
      `AUCell (Aibar et al. 2017), which counts the top ${ranks} ranks. ` +
      "Tied genes, zeros included, shared the mean of their positions' weights.",
    ssgsea:
      `ssGSEA (Barbie et al. 2009), with an exponent of ${settings.weight} and no rescaling. ` +
      "Tied genes, zeros included, shared the mean of their positions' weights.",
  };
  const side = { greater: "as high", less: "as low", "two-sided": "as extreme, on either side" };
  return [
    `permsea ${settings.version} ranked ${counted(Number(settings.genes), "gene")} within each of ` +
      `${counted(data.cells, UNIT)}, and scored ${counted(data.sets.length, "set")} of ` +
      `${settings["min-size"]} to ${settings["max-size"]} genes with ${scores[settings.method]}`,
    data.sets.some((set) => set.down > 0) &&
      "The score of a set's down members was subtracted from that of its up members" +
        (settings.method === "ucell" ? ", and a result below 0 is given as 0." : "."),
    controls > 0 &&
      `Each score was compared with those of ${counted(controls, "control set")}, in which every ` +
        `member was replaced by a gene from the same one of ${settings.bins} bins of mean ` +
        `expression (seed ${settings.seed}). z is its distance from their mean in standard ` +
        `deviations, and p is the share that scored at least ${side[settings.alternative]}, ` +
        "counting the set itself. The p-values are not adjusted for multiple testing.",
  ]
    .filter(Boolean)
    .join(" ");
}

function showHead() {
  fill(byId("title"), `${METHOD} scores of ${counted(data.cells, UNIT)}`);
  fill(
    byId("lead"),
    controls > 0
      ? `z and p say whether a set is high in a ${UNIT} for its genes' usual level. `
      : "No controls were drawn, so a set of highly expressed genes scores high everywhere. ",
    "Cells are not replicates: to compare conditions, sum them by sample with ",
    html("code", {}, "permsea model --pseudobulk"),
    ".",
  );
  showCounts([
    [data.cells, `${UNIT}s`],
    [data.sets.length, `sets scored; ${commas(data.leftOut)} left out for their size`],
    [controls, "controls for each set"],
    data.column && [data.groups.length, `groups by ${data.column}`],
  ]);
  fill(byId("notices"), boxesOf(data.notices));
  fill(byId("methods"), methodsText());
  const ranks = html("ul", {}, data.ranks.map((text) => html("li", {}, text)));
  showRun({ ...data, command: settings.command }, ranks);
}

function choose(set) {
  state.set = set;
  showSet();
  byId("detail").focus();
}

function showHeatMap() {
  const byGroup = data.groups.length > 0;
  if (!byGroup && !data.names) return;
  const valuesOf = (set) =>
    byGroup ? set.groups.map((means) => means[state.layer]) : decoded(set.cells[state.layer]);
  const sets = data.sets.filter((set) => set.groups && set.cells).slice(0, HEAT_MAP_ROWS);
  const rows = sets.map((set) => ({
    name: set.name,
    values: state.layer === 1 ? valuesOf(set) : standardised(valuesOf(set)),
    choose: () => choose(set),
  }));
  const what = `${byGroup ? "mean " : ""}${state.layer === 1 ? "z" : "score"}`;
  const key = state.layer === 1 ? what : "Row z";
  const caption =
    `The ${what} of ${rows.length < data.sets.length ? `${rows.length} sets: ${byGroup ? "the groups' best, and " : ""}those that vary most` : "each set"}` +
    (state.layer === 1 ? "." : ", standardised within each row.");
  const picture = scoreHeatMap(rows, byGroup ? data.groups : data.names, key);
  byId("across").hidden = false;
  fill(byId("across-title"), `By ${byGroup ? data.column : "sample"}`);
  fill(byId("heat-map"), figure("heat-map-figure", "Heat map of scores", picture, caption));
}

function showBestSets() {
  if (!data.best) return;
  const setOf = new Map(data.sets.map((set) => [set.set, set]));
  const link = (set) => plainButton(set.name, () => choose(set));
  const rows = data.best.map((pair, group) => {
    const [best, next] = pair.map((set) => setOf.get(set));
    const means = MEANS.map(([, text]) => (best?.groups ? text(best.groups[group]) : ""));
    return [data.groups[group], best ? link(best) : "None", next && link(next), commas(data.groupSizes[group]), ...means];
  });
  const rule = controls > 0 ? "has the highest mean z" : "has the largest excess over its mean in all groups";
  byId("best").hidden = false;
  fill(
    byId("best-sets"),
    html("p", {}, `The best set ${rule}, if that is above 0. It is only the best of those given, so look at its numbers too.`),
    plainTable([data.column, "Best set", "Next", ...GROUP_TITLES], rows, 3),
  );
}

function groupTable(set) {
  const order = data.groups.map((_, group) => group);
  order.sort((a, b) => set.groups[b][state.layer] - set.groups[a][state.layer]);
  const row = (group) => [
    data.groups[group],
    commas(data.groupSizes[group]),
    ...MEANS.map(([, text]) => text(set.groups[group])),
  ];
  return build(plainTable([data.column, ...GROUP_TITLES], order.map(row), 1), { id: "groups" }, []);
}

function showSet() {
  const { set, layer } = state;
  table.mark(set);
  const values = set.cells && decoded(set.cells[layer]);
  const what = layer === 1 ? "z" : `${METHOD} score`;
  const cells =
    data.sampled < data.cells
      ? `a random ${commas(data.sampled)} of the ${counted(data.cells, UNIT)}`
      : `all ${counted(data.cells, UNIT)}`;
  const map = values && data.embedding && embeddingPlot(data.embedding, values, layer === 1);
  fill(byId("chosen"), set.name);
  fill(
    byId("plots"),
    map && figure("embedding", `${set.name} embedding`, map, `${what} on ${data.embedding.name}, for ${cells}.`),
    values
      ? figure("histogram", `${set.name} histogram`, histogram(values, what), `Over ${cells}.`)
      : html("p", {}, "Only the sets that vary most are drawn. scores.h5ad has every value."),
    set.groups?.length > 0 && groupTable(set),
  );
}

const between = data.groups.length > 1 ? "groups" : `${UNIT}s`;
const table = new SetTable({
  columns: [
    { title: "Set", first: 1, key: (set) => set.name },
    {
      title: "Size",
      first: -1,
      key: (set) => set.size,
      cell: (set) => (set.down > 0 ? `${set.size - set.down} up, ${set.down} down` : set.size),
    },
    ...MEANS.map(([title, text], i) => ({
      title,
      first: -1,
      key: (set) => set.means[i],
      cell: (set) => text(set.means),
    })),
    {
      title: "Spread",
      first: -1,
      hint: `Standard deviation of ${controls > 0 ? "z" : "the score"} between ${between}`,
      key: (set) => set.spread,
      cell: (set) => brief(set.spread),
    },
  ],
  pageRows: 25,
  passes: (query) => (set) => set.name.toLowerCase().includes(query),
  choose,
});

byId("chooser").hidden = controls === 0;
byId("layer").addEventListener("change", (event) => {
  state.layer = Number(event.target.value);
  showHeatMap();
  showSet();
});
showHead();
showBestSets();
showHeatMap();
table.show(data.sets);
table.sortBy(table.columns.at(-1));
showSet();
