// The parts of the page that are sentences: the opening, the notices and the run.

const METRICS = {
  signal2noise: "the signal-to-noise ratio",
  ttest: "the t statistic",
  diff: "the difference of class means",
  ratio: "the ratio of class means",
  log2ratio: "the log2 ratio of class means",
  pearson: "Pearson correlation",
  spearman: "Spearman correlation",
  "moderated-t": "the moderated t statistic",
  "moderated-F": "the moderated F statistic",
};

const baseName = (path) => path.split("/").at(-1);

function inputsNamed(role) {
  const names = data.run.inputNames.filter((_, i) => data.run.inputRoles[i] === role).map(baseName);
  return names.length > 4 ? counted(names.length, "file") : names.join(", ");
}

function rankedBy({ phenotype, model, positive, negative }) {
  const { metric, continuous, samples, labelled, inPositive, inNegative } = phenotype;
  if (model && continuous) return `${METRICS[metric]} over ${counted(labelled, "sample")}`;
  return continuous
    ? `${METRICS[metric]} with the phenotype over ${counted(samples, "sample")}`
    : `${METRICS[metric]} between ${positive} (n = ${inPositive}) and ${negative} ` +
        `(n = ${inNegative})`;
}

const towards = (end) => (end.endsWith(" of the list") ? "towards the " : "towards ");

// A bare number, such as a cluster's, is no title until it says what it is.
const titleOf = ({ name }) => (/^[\d.]+$/.test(name) ? `List ${name}` : name);

function comparison(contrast) {
  const source = inputsNamed(contrast.phenotype || IS_PERTURB ? "expression" : "ranks");
  const design = data.model?.formula ? ` under the design ${data.model.formula}` : "";
  const order = contrast.phenotype ? `, ranked by ${rankedBy(contrast)}${design},` : contrast.rankedBy && `, ranked by ${contrast.rankedBy},`;
  const tested = `${counted(contrast.genes, "gene")} from ${source}${order} were tested against the sets in ${inputsNamed("sets")}. `;
  if (hasNoDirection(contrast)) {
    const meaning = html("strong", { class: "up" }, "change more than other genes");
    return [tested, "A high score means that a set's genes ", meaning, ", in either direction."];
  }
  return [
    tested,
    data.signs && "A member that counts against its set stands at the mirrored position. ",
    "A positive score means that a set's genes lean ",
    towards(contrast.positive),
    html("strong", { class: "up" }, contrast.positive),
    `; a negative score, ${towards(contrast.negative)}`,
    html("strong", { class: "down" }, contrast.negative),
    ".",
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
        `All are in ${data.compact ? "the matrices of results.h5" : "results.tsv"}.`,
    data.compact &&
      "The results are compact, so there are no plots of single sets, no search by gene, and an " +
        "FDR only for significant sets.",
    !data.compact &&
      !contrast.plots &&
      `This contrast has no plots here, and search by gene may miss sets. ${alone}`,
    contrast.plots &&
      plotted < listed &&
      `Plots and search by gene cover the best ${counted(plotted, "set")}. ` +
        "Run permsea report with --plot SET to draw any other.",
  ].filter(Boolean);
}

function noticeBoxes(contrast) {
  const { notices, skipped, skippedReasons } = data.run;
  const reasons = skipped.map((name, i) => `${name}: ${skippedReasons[i]}`);
  const untested = `${counted(skipped.length, "contrast")} could not be tested`;
  return [
    boxesOf(notices, noticeBox("skipped", untested, reasons, true)),
    noticeBox("omissions", "What this page leaves out", omissions(contrast)),
  ];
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
    [" Adjusted p is ", htmlProbability(log10(set.padj)), "."],
    hasRobustP(set) && [" Allowing for correlation between genes, it is ", htmlProbability(log10(set.robust)), "."],
  ];
}

function showRunRecord() {
  const { run } = data;
  const ranks = run.hosts.map((host, rank) => [
    rank,
    host,
    run.devices[rank],
    run.threads[rank],
    commas(run.permutations[rank]),
    ...run.seconds.map(({ byRank }) => fixed(byRank[rank])),
  ]);
  const stages = run.seconds.map(({ stage }) => `${capitalised(stage)}, s`);
  const draws = `${capitalised(drawOf(data.contrasts[0]))}s`;
  const inputs = run.inputNames.map((name, i) => [run.inputRoles[i], name, run.inputChecksums[i]]);
  const titles = ["Rank", "Host", "Device", "Threads", draws, ...stages];
  showRun(run, plainTable(titles, ranks, 3), inputTable(inputs));
}
