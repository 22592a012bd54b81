// A screen as a whole: which of its contrasts found anything, and where each set is significant.

const SCREEN_ROWS = 15;

function showControlGuides({ guides, guidesWithFindings, isUnsound }) {
  const box = byId("screen-controls");
  box.hidden = !IS_PERTURB;
  box.classList.toggle("warning", isUnsound);
  const share = Math.round((100 * guidesWithFindings) / guides);
  fill(
    box,
    isUnsound && html("strong", {}, "The controls fail their check, so these p-values are not sound. "),
    guides > 0
      ? `${commas(guidesWithFindings)} of ${counted(guides, "control guide")} (${share} %) have a finding, where up to 5 % would by chance.`
      : "No control guides were tested, so nothing shows whether guides have effects of their own. --guide checks that.",
  );
}

function showScreen() {
  const { findings, overScreen, listsWithFindings, setsWithFindings, sets, lists } = data.screen;
  const noun = IS_PERTURB ? "perturbation" : data.model ? "contrast" : "list";
  const indexOfList = new Map(data.contrasts.map(({ name }, index) => [name, index]));
  const linkTo = (name) => {
    const index = indexOfList.get(name);
    const click = () => {
      showContrast(index);
      byId("title").scrollIntoView();
    };
    return index === undefined ? name : plainButton(name, click);
  };
  const listCell = ({ name, nes }) => html("div", {}, linkTo(name), ` (${fixed(nes)})`);
  const themeCell = ([name, nes]) => html("div", { class: nes < 0 ? "down" : "up" }, `${name} (${fixed(nes)})`);
  const showLists = (matches) => {
    const found = lists.filter(([name, , , themes]) => matches(name) || themes.some(([set]) => matches(set)));
    const rows = found
      .slice(0, SCREEN_ROWS)
      .map(([name, count, cells, themes]) => [linkTo(name), themes.map(themeCell), commas(count), ...(IS_PERTURB ? [commas(cells)] : [])]);
    const titles = [capitalised(noun), "Best themes (NES)", "Significant sets", ...(IS_PERTURB ? ["Cells"] : [])];
    const status = `${commas(rows.length)} of ${counted(found.length, noun)}, those with the most findings first.`;
    fill(byId("screen-lists"), rows.length > 0 && [plainTable(titles, rows, 2), html("p", {}, status)]);
  };
  const showSets = () => {
    const words = byId("screen-search").value.trim().toLowerCase().split(/\s+/);
    const matches = (name) => words.every((word) => name.toLowerCase().includes(word));
    showLists(matches);
    const found = sets.filter(({ name }) => matches(name));
    const rows = found.slice(0, SCREEN_ROWS).map(({ name, up, down }) => [
      name,
      html("span", { class: "up" }, up.strongest.map(listCell)),
      html("span", { class: "down" }, down.strongest.map(listCell)),
      commas(up.lists),
      commas(down.lists),
    ]);
    const titles = ["Set", "Highest NES", "Lowest NES", "Lists ▲", "Lists ▼"];
    const status =
      found.length === 0
        ? "No significant set matches."
        : `${commas(rows.length)} of ${counted(found.length, "set")}, the most often significant first.`;
    fill(byId("screen-sets"), rows.length > 0 && plainTable(titles, rows, 3), html("p", { role: "status" }, status));
  };
  fill(
    byId("screen-summary"),
    `${commas(listsWithFindings)} of ${counted(data.allContrasts, noun)}`,
    data.screen.guides > 0 && ", counting the control guides,",
    " have a set with ",
    `${DECIDING_P} ≤ 0.05, making ${counted(findings, "finding")} among ${counted(setsWithFindings, "set")}. `,
    `These p-values are adjusted within each ${noun}, so up to one in twenty with no signal also has a finding. `,
    overScreen !== null && `${commas(overScreen)} of the findings also hold when adjusted over the whole screen (padj_screen). `,
    sets.length < setsWithFindings && `The table holds the ${commas(sets.length)} commonest sets. `,
    data.contrasts.length < data.allContrasts && [
      `The rest of this page covers the ${counted(data.contrasts.length, noun)} with the most `,
      "findings. For any other, run ",
      html("code", {}, "permsea report DIR --contrast NAME --out OTHER"),
      ".",
    ],
  );
  byId("screen-search").addEventListener("input", showSets);
  showSets();
  showControlGuides(data.screen);
  byId("screen").hidden = false;
  byId("screen-sets").before(byId("across"));
  document.querySelector("header").before(byId("screen"));
}
