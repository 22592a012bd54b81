// A screen as a whole: how much it found, and in which lists each set is significant.

const SCREEN_ROWS = 15;

function showScreen() {
  const { findings, listsWithFindings, setsWithFindings, sets } = data.screen;
  const indexOfList = new Map(data.contrasts.map(({ name }, index) => [name, index]));
  const listCell = ({ name, nes }) => {
    const index = indexOfList.get(name);
    const click = () => {
      showContrast(index);
      byId("title").scrollIntoView();
    };
    const link = html("button", { type: "button", class: "plain", click }, name);
    return html("div", {}, index === undefined ? name : link, ` (${fixed(nes)})`);
  };
  const showSets = () => {
    const words = byId("screen-search").value.trim().toLowerCase().split(/\s+/);
    const found = sets.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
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
    `${commas(listsWithFindings)} of ${counted(data.allContrasts, "list")} have a set with `,
    `${DECIDING_P} ≤ 0.05, making ${counted(findings, "finding")} among ${counted(setsWithFindings, "set")}. `,
    "P-values are adjusted within each list and not across the screen, so up to one in twenty ",
    "lists with no signal also has a finding. ",
    sets.length < setsWithFindings && `The table holds the ${commas(sets.length)} commonest sets. `,
    data.contrasts.length < data.allContrasts && [
      `The rest of this page covers the ${commas(data.contrasts.length)} lists with the most `,
      "findings. For any other, run ",
      html("code", {}, "permsea report DIR --contrast NAME --out OTHER"),
      ".",
    ],
  );
  byId("screen-search").addEventListener("input", showSets);
  showSets();
  byId("screen").hidden = false;
}
