// The paragraph for a paper, and what the null assumes.

// "genes", "labels", "rotations" or "cells".
function nullOf(contrast) {
  if (IS_PERTURB) return "cells";
  if (!contrast.phenotype || settings.get("null") === "genes") return "genes";
  return contrast.model ? "rotations" : "labels";
}

// What one draw from the null is called.
const drawOf = (contrast) => ({ rotations: "rotation", cells: "draw" })[nullOf(contrast)] ?? "permutation";

const assumption = () => [
  html("strong", {}, "P and adjusted p assume that genes are independent. "),
  "They seldom are, so nearly every study gets an adjusted p ≤ 0.05, even with no signal. ",
  data.robust
    ? "The robust adjusted p allows for that from the list alone, and decides what is called significant here. "
    : "These results are from before permsea allowed for that: run the analysis again. ",
  "If you have the samples, use ",
  html("code", {}, "permsea model"),
  ".",
];

function nullModel(contrast) {
  const count = commas(contrast.permutations);
  const seed = ` (seed ${settings.get("seed")})`;
  if (nullOf(contrast) === "genes") return `${count} random gene sets of the same size${seed}`;
  if (IS_PERTURB) return `${count} lists made of control cells drawn at random${seed}`;
  if (nullOf(contrast) === "rotations") {
    return `${count} random rotations of the effect and residuals, shared by all genes${seed}`;
  }
  const { blocks } = contrast.phenotype;
  const within = blocks > 1 ? ` within ${blocks} blocks` : "";
  return contrast.exhaustive
    ? `all ${count} distinct assignments of the sample labels${within}`
    : `${count} permutations of the sample labels${within}${seed}`;
}

function nullMethods(contrast) {
  const refines = settings.get("no-refine") !== "true";
  if (nullOf(contrast) === "genes") {
    const small =
      contrast.weight === 0
        ? "P-values were computed exactly, by counting lattice paths."
        : "P-values too small to count reliably were estimated by importance sampling.";
    const noise = contrast.scaleIsKnown ? ", the share of the statistics' variance that is noise" : "";
    return [
      refines && small,
      "These p-values assume that genes are independent.",
      data.robust &&
        "To allow for correlation between genes, each was converted to a robust p-value by permsea's " +
          `empirical calibration, which uses the set's size${noise} and the spread of the ` +
          "collection's p-values.",
    ];
  }
  return [
    nullOf(contrast) === "rotations" &&
      "Rotation (Langsrud, 2005) keeps the correlation between genes. The part of each gene's t " +
        "that exceeds what noise could give was withheld from the rotation and added to a random " +
        "gene, so the test is competitive and approximate.",
    IS_PERTURB &&
      "Drawing whole cells keeps the correlation between genes. Where a list was wider than that noise allows, " +
        "independent noise of about the extra variance was added, so the test is competitive and approximate.",
    contrast.further > 0 &&
      `Sets whose significance was still in doubt received up to ${commas(contrast.further)} further ` +
        `${drawOf(contrast)}s, in stages (Besag and Clifford, 1991).`,
  ];
}

// Such as "dextreated", or "a − 0.5 × b".
function testedCombination({ tested }) {
  const terms = tested.map(([name, weight]) => {
    const size = Math.abs(weight);
    return `${weight < 0 ? "−" : "+"} ${size === 1 ? "" : `${size} × `}${name}`;
  });
  return terms.join(" ").replace(/^\+ /, "");
}

const countsMethods = (genes, scale = "log2 ") =>
  `Weakly expressed genes were removed by the rule of edgeR's filterByExpr, leaving ${genes}. ` +
  "Libraries were normalised by TMM (Robinson and Oshlack, 2010), and counts converted to " +
  `${scale}counts per million with a prior count of 2.`;

function modelMethods(contrast) {
  const { model, phenotype, positive, negative } = contrast;
  const { formula, values } = data.model;
  const [pseudobulk, split] = [settings.get("pseudobulk"), settings.get("split")];
  const genes = counted(contrast.genes, "gene");
  const design = formula
    ? `the design ${formula}`
    : `a design matrix of ${counted(model.coefficients, "column")}`;
  const tested = phenotype.continuous
    ? testedCombination(model)
    : `${positive} (n = ${phenotype.inPositive}) against ${negative} (n = ${phenotype.inNegative})`;
  const statistic = contrast.joint
    ? `the root of the moderated F statistic for ${contrast.name.replace(/any_/, "any effect of ").replaceAll("_by_", " by ")}`
    : `${hasNoDirection(contrast) ? "the size of " : ""}the moderated t statistic for ${tested}`;
  return [
    pseudobulk && `The counts were summed by ${pseudobulk}${split ? ` and ${split}` : ""}.`,
    split && `The samples of each ${split} were analysed separately.`,
    values === "counts" ? countsMethods(genes) : `The log-scale values of ${genes} were used as given.`,
    `A linear model with ${design} was fitted to each gene over ` +
      `${counted(phenotype.samples, "sample")} (${model.residualDf} residual ` +
      `${model.residualDf === 1 ? "degree" : "degrees"} of freedom).`,
    model.treatment,
    model.incomplete > 0 &&
      `For the ${counted(model.incomplete, "gene")} with missing values, only the measured samples ` +
        "were used.",
    `Genes were ranked by ${statistic}, with variances moderated ` +
      "towards a mean-variance trend as in limma-trend (Smyth, 2004; Law et al., 2014; " +
      `${model.priorDf === null ? "infinite" : fixed(model.priorDf, 1)} prior degrees of freedom).`,
  ];
}

const MADE_SCORES = {
  z: (change, of) => `the normal quantile of the p-value (${of}), with the sign of ${change}`,
  "-log10": (change, of) => `−log10 of the p-value (${of}), with the sign of ${change}`,
  sqrt: (change, of) => `the square root of ${of}, with the sign of ${change}`,
};

function listMethods({ genes, rankedBy: score }) {
  const [count, source] = [counted(genes, "gene"), inputsNamed("ranks")];
  const [, change, made, of] = score.match(/^sign\((.*)\) x (z|-log10|sqrt)\((.*)\)$/) ?? [];
  const by = made ? MADE_SCORES[made](change, of) : score ? `the column "${score}"` : "the order or scores given";
  return `The ${count} ${source ? `of ${source} ` : ""}were ranked by ${by}.`;
}

function perturbMethods({ genes }) {
  const [batch, split] = [settings.get("batch"), settings.get("split")];
  return [
    split && `The cells of each ${split} were analysed separately.`,
    settings.get("values") === "counts" && "Each cell's counts were scaled to the controls' median depth and transformed as log(1 + x).",
    `For the ${counted(genes, "gene")} seen in at least 2 % of the control cells (${settings.get("control")}), the mean of each ` +
      `perturbation's cells was compared with that of the controls${batch ? ` of the same ${batch}` : ""} by a z statistic. ` +
      "Genes were ranked by z and given the normal scores of their ranks.",
  ];
}

function rankingMethods(contrast) {
  if (IS_PERTURB) return perturbMethods(contrast);
  if (contrast.model) return modelMethods(contrast);
  if (!contrast.phenotype) return listMethods(contrast);
  const genes = counted(contrast.genes, "gene");
  const scale = settings.get("metric").endsWith("ratio") ? "" : "log2 ";
  return [
    settings.get("values") === "counts" && countsMethods(genes, scale),
    `The ${genes} were ranked by ${rankedBy(contrast)}.`,
  ];
}

function methods(contrast) {
  const sides = {
    greater: ", testing for enrichment at the top of the list only",
    less: ", testing for enrichment at the bottom of the list only",
  };
  const side = hasNoDirection(contrast) ? "greater" : settings.get("alternative");
  const statistic =
    contrast.weight === 0
      ? "the unweighted running-sum statistic"
      : `the weighted running-sum statistic (exponent ${contrast.weight})`;
  return [
    "Gene set enrichment analysis (Subramanian et al., 2005) was performed with permsea " +
      `${data.run.version}.`,
    rankingMethods(contrast),
    `Of ${counted(data.allSets, "gene set")} (${inputsNamed("sets")}), the ` +
      `${commas(contrast.tested)} with ${settings.get("min-size")} to ${settings.get("max-size")} ` +
      `genes in the list were scored with ${statistic}${sides[side] ?? ""}.`,
    data.signs &&
      !contrast.joint &&
      "Members with a negative sign were placed at the mirrored position of the list. The sizes of their weights were not used.",
    `Each score was compared with those from ${nullModel(contrast)}, and normalised by the mean ` +
      "null score of the same sign.",
    nullMethods(contrast),
    "P-values were adjusted by the Benjamini-Hochberg method" +
      (data.collections.length < 2
        ? ""
        : ` ${adjustsByCollection() ? "within each collection" : "over all collections together"}`) +
      `, and sets with ${data.robust ? "a robust" : "an"} adjusted p-value of at most 0.05 were called significant and clustered ` +
      "into themes by the overlap of their leading edges.",
  ]
    .flat()
    .filter(Boolean)
    .join(" ");
}
