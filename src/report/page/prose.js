// The parts of the page that are sentences: the opening, the notices, the methods and the run.

const METRICS = {
  signal2noise: "the signal-to-noise ratio",
  ttest: "the t statistic",
  diff: "the difference of class means",
  ratio: "the ratio of class means",
  log2ratio: "the log2 ratio of class means",
  pearson: "Pearson correlation",
  spearman: "Spearman correlation",
};

const baseName = (path) => path.split("/").at(-1);

function inputsNamed(role) {
  const names = data.run.inputNames.filter((_, i) => data.run.inputRoles[i] === role).map(baseName);
  return names.length > 4 ? counted(names.length, "file") : names.join(", ");
}

const shufflesLabels = (contrast) => contrast.phenotype && settings.get("null") !== "genes";

function rankedBy({ phenotype, positive, negative }) {
  const { metric, continuous, samples, inPositive } = phenotype;
  return continuous
    ? `${METRICS[metric]} with the phenotype over ${counted(samples, "sample")}`
    : `${METRICS[metric]} between ${positive} (n = ${inPositive}) and ${negative} ` +
        `(n = ${samples - inPositive})`;
}

const towards = (end) => (end.endsWith(" of the list") ? "towards the " : "towards ");

function comparison(contrast) {
  const source = inputsNamed(contrast.phenotype ? "expression" : "ranks");
  const order = contrast.phenotype ? `, ranked by ${rankedBy(contrast)},` : "";
  return [
    `${counted(contrast.genes, "gene")} from ${source}${order} were tested against the sets in `,
    `${inputsNamed("sets")}. A positive score means that a set's genes lean `,
    towards(contrast.positive),
    html("strong", { class: "up" }, contrast.positive),
    `; a negative score, ${towards(contrast.negative)}`,
    html("strong", { class: "down" }, contrast.negative),
    ".",
  ];
}

function countCards(contrast) {
  const card = (number, text, style) =>
    html("div", {}, html("strong", { class: style }, number), html("span", {}, text));
  const { significant, tested, groups, up, down, lowFdr } = contrast;
  return [
    card(`${commas(significant)} of ${commas(tested)}`, "sets have adjusted p ≤ 0.05"),
    card(`▲ ${commas(up)}`, towards(contrast.positive) + contrast.positive, "up"),
    card(`▼ ${commas(down)}`, towards(contrast.negative) + contrast.negative, "down"),
    card(commas(groups), `${groups === 1 ? "group" : "groups"} of similar sets`),
    card(commas(lowFdr), "pass Broad's FDR ≤ 0.25"),
  ];
}

function omissions(contrast) {
  const listed = contrast.rows.set.length;
  const plotted = plottedRows(contrast);
  const alone = "Run permsea report with --contrast NAME for a page about this contrast alone.";
  return [
    data.contrasts.length < data.allContrasts &&
      `It covers ${commas(data.contrasts.length)} of the run's ${commas(data.allContrasts)} contrasts.`,
    listed < contrast.tested &&
      `The table has the best ${commas(listed)} of ${commas(contrast.tested)} sets. ` +
        "All are in results.tsv.",
    !contrast.plots && `This contrast has no plots here, and search by gene may miss sets. ${alone}`,
    contrast.plots &&
      plotted < listed &&
      `Plots and search by gene cover the best ${counted(plotted, "set")}. ` +
        "Run permsea report with --plot SET to draw any other.",
  ].filter(Boolean);
}

function noticeBoxes(contrast) {
  const most = 200;
  const box = (id, title, lines, warning) => {
    const items = lines.slice(0, most);
    if (lines.length > most) items.push(`And ${commas(lines.length - most)} more, in results.h5.`);
    return (
      lines.length > 0 &&
      html(
        "details",
        { id, class: warning ? "notices warning" : "notices", open: lines.length <= 8 && "" },
        html("summary", {}, title),
        html("ul", {}, items.map((text) => html("li", {}, text))),
      )
    );
  };
  const { notices, skipped, skippedReasons } = data.run;
  const starting = (start) =>
    notices.filter((text) => text.startsWith(start)).map((text) => text.slice(start.length));
  const [warnings, notes] = [starting("warning: "), starting("note: ")];
  const reasons = skipped.map((name, i) => `${name}: ${skippedReasons[i]}`);
  return [
    box("warnings", counted(warnings.length, "warning"), warnings, true),
    box("skipped", `${counted(skipped.length, "contrast")} could not be tested`, reasons, true),
    box("notes", `${counted(notes.length, "note")} on the input and the run`, notes),
    box("omissions", "What this page leaves out", omissions(contrast)),
  ];
}

function nullModel(contrast) {
  const count = commas(contrast.permutations);
  const seed = ` (seed ${settings.get("seed")})`;
  if (!shufflesLabels(contrast)) return `${count} random gene sets of the same size${seed}`;
  const { blocks } = contrast.phenotype;
  const within = blocks > 1 ? ` within ${blocks} blocks` : "";
  return contrast.exhaustive
    ? `all ${count} distinct assignments of the sample labels${within}`
    : `${count} permutations of the sample labels${within}${seed}`;
}

function methods(contrast) {
  const sides = {
    greater: ", testing for enrichment at the top of the list only",
    less: ", testing for enrichment at the bottom of the list only",
  };
  const statistic =
    contrast.weight === 0
      ? "the unweighted running-sum statistic"
      : `the weighted running-sum statistic (exponent ${contrast.weight})`;
  const refines = !shufflesLabels(contrast) && settings.get("no-refine") !== "true";
  return [
    "Gene set enrichment analysis (Subramanian et al., 2005) was performed with permsea " +
      `${data.run.version}.`,
    contrast.phenotype
      ? `The ${counted(contrast.genes, "gene")} were ranked by ${rankedBy(contrast)}.`
      : `The input was a ranked list of ${counted(contrast.genes, "gene")}.`,
    `Of ${counted(data.allSets, "gene set")} (${inputsNamed("sets")}), the ` +
      `${commas(contrast.tested)} with ${settings.get("min-size")} to ${settings.get("max-size")} ` +
      `genes in the list were scored with ${statistic}${sides[settings.get("alternative")] ?? ""}.`,
    `Each score was compared with those from ${nullModel(contrast)}, and normalised by the mean ` +
      "null score of the same sign.",
    refines &&
      (contrast.weight === 0
        ? "P-values were computed exactly, by counting lattice paths."
        : "P-values too small to count reliably were estimated by importance sampling."),
    "P-values were adjusted by the Benjamini-Hochberg method, and sets with an adjusted p-value " +
      "of at most 0.05 were called significant and grouped by the overlap of their leading edges.",
  ]
    .filter(Boolean)
    .join(" ");
}

// How a set's p-value was found.
function evidence(set) {
  const counts =
    `${commas(set.extreme)} of the ${counted(set.sameSign, "null score")} of this sign ` +
    `${set.extreme === 1 ? "is" : "are"} as extreme. `;
  const error = `within a factor of ${fixed(2 ** set.log2err, set.log2err < 0.2 ? 2 : 1)} (one standard error)`;
  const how = {
    counted: `The p-value comes from that count, ${error}.`,
    sampled: `The p-value was refined by importance sampling, to ${error}.`,
    exact: "The p-value is exact.",
  };
  return [
    counts,
    how[data.pvalMethods[set.method]],
    set.nes === null && " With no null score of its sign, the score cannot be normalised.",
    [" FDR ", probability(log10(set.fdr)), ", FWER ", probability(log10(set.fwer)), "."],
  ];
}

function plainTable(titles, rows, firstNumber = Infinity) {
  const cells = (tag, texts) =>
    html("tr", {}, texts.map((text, i) => html(tag, { class: i >= firstNumber && "number" }, text)));
  const body = html("tbody", {}, rows.map((row) => cells("td", row)));
  const table = html("table", {}, html("thead", {}, cells("th", titles)), body);
  return html("div", { class: "scrolls", tabindex: 0 }, table);
}

function runRecord() {
  const { run } = data;
  const ranks = run.hosts.map((host, rank) => [
    rank,
    host,
    run.devices[rank],
    run.threads[rank],
    commas(run.permutations[rank]),
    ...run.seconds.map(({ byRank }) => fixed(byRank[rank])),
  ]);
  const stages = run.seconds.map(({ stage }) => `${stage[0].toUpperCase()}${stage.slice(1)}, s`);
  const inputs = run.inputNames.map((name, i) => [run.inputRoles[i], name, run.inputChecksums[i]]);
  return [
    html("pre", {}, run.command),
    plainTable(["Rank", "Host", "Device", "Threads", "Permutations", ...stages], ranks, 3),
    plainTable(["Input", "File", "Checksum"], inputs),
    html("p", {}),
    html(
      "details",
      {},
      html("summary", {}, "Every setting"),
      plainTable(["Setting", "Value"], run.settings),
    ),
  ];
}
