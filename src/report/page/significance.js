// How many sets are significant: in all, in each collection, and by Broad GSEA's two rules.

const countsOf = ({ significant, tested, themes, up, down, ifIndependent, positive, negative }) => [
  [`${commas(significant)} of ${commas(tested)}`, `sets have ${DECIDING_P} ≤ 0.05`],
  [`▲ ${commas(up)}`, towards(positive) + positive, "up"],
  [`▼ ${commas(down)}`, towards(negative) + negative, "down"],
  [themes, `${themes === 1 ? "theme" : "themes"} of sets that share genes`],
  data.robust && [ifIndependent, "more pass only if genes are independent"],
];

const adjustsByCollection = () => settings.get("adjust") === "collection";

function collectionCounts(contrast) {
  if (data.collections.length < 2) return false;
  const rows = contrast.collections.map(({ tested, up, down }, i) => [
    data.collections[i],
    ...[tested, up + down, up, down].map(commas),
  ]);
  const how = adjustsByCollection()
    ? [
        "P-values are adjusted within each collection, so the 5 % limit on false findings holds for ",
        "each of them, and not for all together.",
      ]
    : [
        "P-values are adjusted over all the collections together, so a large one can cost a small ",
        "one its findings. ",
        html("code", {}, "--adjust collection"),
        " adjusts each on its own.",
      ];
  return [
    plainTable(["Collection", "Sets tested", "Significant", "▲", "▼"], rows, 1),
    html("p", { class: "aside" }, how),
  ];
}

function broadRates({ lowFdr, lowFdrHighP, lowFwer }) {
  return [
    `This report calls a set significant by one rule: its ${DECIDING_P} is at most 0.05. `,
    !data.compact && [
      `Broad GSEA's FDR is at most 0.25 for ${counted(lowFdr, "set")}`,
      lowFdrHighP > 0 && `, of which ${commas(lowFdrHighP)} have p > 0.05 even before adjustment`,
      `, and its FWER is at most 0.05 for ${commas(lowFwer)}. `,
    ],
    "The counts differ because adjusted p comes from each set's own null, whereas Broad's FDR ",
    "compares a set's NES with the null NES of all the sets, and its customary 0.25 lets one finding ",
    "in four be false. FWER is the chance that any set at all would reach such an NES, so it is the ",
    "strictest.",
  ];
}
