// The report on overlaps: its text, its table of sets, and which list and set it shows.

const settings = Object.fromEntries(data.settings);
const BARS = 15;
const state = { list: null, rows: [], row: null };

// What overlap_page.cpp wrote of a row, spelled out.
function spelledRow(list, [set, logP, padj, theme, genes]) {
  const [name, size, collection, description] = data.sets[set];
  const overlap = genes.length;
  return {
    set, name, size, collection, description, logP, padj, theme, overlap,
    genes: genes.map((gene) => data.genes[gene]),
    similar: [],
    significant: theme !== null,
    expected: (list.size * size) / data.background,
    share: overlap / list.size,
    neither: data.background - list.size - size + overlap,
  };
}

const oddsRatio = (row) =>
  (row.overlap * row.neither) / ((state.list.size - row.overlap) * (row.size - row.overlap));
const oddsText = (row) => (oddsRatio(row) === Infinity ? "∞" : fixed(oddsRatio(row), 1));
const isChosenCollection = (row) => ["", row.collection].includes(byId("collection").value);

const table = new SetTable({
  columns: [
    { title: "Set", first: 1, key: (row) => row.name },
    { title: "Size", first: -1, key: (row) => row.size, cell: (row) => commas(row.size) },
    { title: "Overlap", first: -1, key: (row) => row.overlap, cell: (row) => commas(row.overlap) },
    { title: "Expected", first: -1, key: (row) => row.expected, cell: (row) => fixed(row.expected, 1) },
    { title: "Odds ratio", first: -1, key: oddsRatio, cell: oddsText },
    adjustedColumn("padj", (row) => row.padj, true),
  ],
  pageRows: 20,
  passes: (query) => (row) =>
    isChosenCollection(row) &&
    (row.name.toLowerCase().includes(query) || row.genes.some((gene) => gene.toLowerCase() === query)),
  choose: chooseSet,
});

function rowsOf(list) {
  const rows = list.rows.map((row) => spelledRow(list, row));
  const bySet = new Map(rows.map((row) => [row.set, row]));
  for (const row of rows.filter(({ set, theme }) => theme !== set)) {
    row.representative = bySet.get(row.theme);
    row.representative?.similar.push(row);
  }
  return rows;
}

function methodsText() {
  const several = data.allLists > 1;
  const chosenBy = [
    settings["max-padj"] && `an adjusted p-value of at most ${settings["max-padj"]}`,
    settings["min-logfc"] && `an absolute log fold change of at least ${settings["min-logfc"]}`,
    settings.direction && `a ${settings.direction === "up" ? "positive" : "negative"} log fold change`,
  ].filter(Boolean);
  const families = [several && "list", settings.adjust === "collection" && "collection"].filter(Boolean);
  return (
    `Over-representation was tested with permsea ${data.version} in ` +
    (several ? `${commas(data.allLists)} lists of genes` : `a list of ${counted(data.lists[0].size, "gene")}`) +
    (chosenBy.length > 0 ? ` with ${chosenBy.join(" and ")}` : "") +
    `, against a background of ${counted(data.background, "gene")}. Of ` +
    `${counted(data.allSets, "gene set")}, the ${commas(data.tested)} with ${settings["min-size"]} to ` +
    `${settings["max-size"]} genes in the background were tested. P-values are the upper tail of the ` +
    "hypergeometric distribution, which is the one-sided Fisher's exact test. They were adjusted by " +
    "the method of Benjamini and Hochberg (1995)" +
    (families.length > 0 ? `, within each ${families.join(" and ")}.` : ".")
  );
}

function showHead() {
  const only = data.allLists === 1 && data.lists[0].name;
  fill(byId("title"), only ? `Gene sets in the list ${only}` : `Gene sets in ${commas(data.allLists)} lists`);
  fill(
    byId("lead"),
    `Does a list hold more of a set than a random draw from the background's ` +
      `${counted(data.background, "gene")} would? The test assumes that genes were chosen ` +
      "independently. Genes that rise and fall together are not, so p-values can be too small.",
  );
  fill(byId("notices"), boxesOf(data.notices));
  fill(byId("methods"), methodsText());
  showRun(data, inputTable(data.inputs));

  const listOption = (list, i) => option(i, `${list.name} (${commas(list.significant)} significant)`);
  fill(byId("list"), data.lists.map(listOption));
  byId("chooser").hidden = byId("list-title").hidden = data.lists.length === 1;
  fill(byId("collection"), option("", "All collections"), data.collections.map((name) => option(name, name)));
  byId("collection").hidden = data.collections.length === 1;
}

function showOverview() {
  if (data.overview.length === 0) return;
  const lists = data.lists.slice(0, data.overview[0][1].length);
  const names = data.overview.map(([index]) => data.sets[index][0]);
  const cells = data.overview.map(([, row]) =>
    row.map((cell, j) => cell && { share: cell[0] / lists[j].size, padj: cell[1] }),
  );
  const picture = overlapDots(names, lists, cells, (i, j) => {
    showList(j);
    chooseSet(state.rows.find((row) => row.set === data.overview[i][0]) ?? state.row);
  });
  const whose = lists.length < data.lists.length ? `each of the first ${lists.length} lists` : "each list";
  const caption = `The best themes of ${whose}, with a dot wherever they have padj ≤ 0.05.`;
  byId("across").hidden = false;
  fill(byId("overview"), figure("overview-figure", "Sets across the lists", picture, caption));
}

function showBars() {
  const chosen = new Set(state.rows.filter(isChosenCollection));
  const isFolded = (row) => byId("fold").checked && chosen.has(row.representative);
  const rows = [...chosen].filter((row) => !isFolded(row)).sort((a, b) => a.padj - b.padj).slice(0, BARS);
  const caption = "The best sets. The black mark is the overlap that chance would give, and grey bars have padj above 0.05.";
  const name = `Best sets of ${state.list.name}`;
  fill(byId("top"), rows.length > 0 && figure("bars", name, overlapBars(rows, chooseSet), caption));
}

function showSet() {
  const { list, row } = state;
  table.mark(row);
  fill(byId("chosen"), row?.name ?? "No tested set has a gene of this list");
  if (!row) return fill(byId("about"));
  const counts = (title, inSet, others) =>
    html("tr", {}, html("th", {}, title), [inSet, others].map((count) => numberCell(commas(count))));
  const alike = state.rows.filter((other) => row.significant && other.theme === row.theme && other !== row);
  const link = (other) => html("li", {}, plainButton(other.name, () => chooseSet(other)));
  return fill(
    byId("about"),
    data.collections.length > 1 && html("p", {}, `From ${row.collection}.`),
    row.description && html("p", {}, row.description),
    html(
      "p",
      { id: "finding" },
      `The list has ${commas(row.overlap)} of this set's ${counted(row.size, "gene")}, where chance ` +
        `would give ${fixed(row.expected, 1)}. p = `,
      htmlProbability(row.logP),
      ", and padj = ",
      htmlProbability(log10(row.padj)),
      ".",
    ),
    html(
      "table",
      { id: "two-by-two" },
      html("tr", {}, html("th", {}), ["In the set", "Not in the set"].map((text) => numberCell(text, "th"))),
      counts("In the list", row.overlap, list.size - row.overlap),
      counts("Rest of the background", row.size - row.overlap, row.neither),
    ),
    html("h3", {}, "Genes in both"),
    html("div", { id: "shared" }, geneChips(row.genes)),
    alike.length > 0 && [
      html("h3", {}, `${counted(alike.length, "other set")} of this theme`),
      html("ul", { id: "alike", class: "scrolls" }, alike.map(link)),
    ],
  );
}

function chooseSet(row) {
  state.row = row;
  showSet();
  byId("detail").focus();
}

function showList(index) {
  const list = data.lists[index];
  const rows = rowsOf(list);
  Object.assign(state, { list, rows, row: rows[0] });
  byId("list").value = index;
  fill(byId("list-title"), `List ${list.name}`);
  showCounts([
    [list.significant, `of ${counted(data.tested, "set")} have padj ≤ 0.05`],
    [list.size, "genes of the list were tested"],
    [list.outside, "more were left out, not being in the background"],
    [data.background, "genes in the background"],
  ]);
  const some = list.outsideNames.length < list.outside ? `The first ${list.outsideNames.length}` : "The";
  const summary = html("summary", {}, `${some} genes that are not in the background`);
  fill(byId("outside"), list.outside > 0 && html("details", { class: "notices" }, summary, geneChips(list.outsideNames)));
  const kept = list.isCut ? `the ${commas(rows.length)} best sets` : "the sets that have a gene of the list";
  fill(byId("omissions"), `This page has ${kept}. results.tsv has all ${commas(data.tested)}.`);
  showChoice();
  showSet();
}

function showChoice() {
  showBars();
  table.show(state.rows);
}

byId("list").addEventListener("change", (event) => showList(Number(event.target.value)));
byId("collection").addEventListener("change", showChoice);
byId("fold").addEventListener("change", showChoice);
showHead();
showOverview();
showList(0);
