"""report.html, used in headless Chromium."""

import base64
import itertools
import re
import shutil
import time
import xml.etree.ElementTree as xml

import h5py
import numpy as np
import pytest
from harness import ROOT, permsea, read_table, results
from report_inputs import (
    GENES,
    SCORES,
    SETS,
    analyse,
    counts,
    expression,
    model,
    phenotype,
    preranked,
    screen,
    write_lines,
)

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.support.ui import Select
except ImportError:
    webdriver = None

DRIVER = shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(
    not (webdriver and DRIVER), reason="needs selenium and chromedriver"
)


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, run):
        self.driver.get((run / "report.html").as_uri())
        return self

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def each(self, selector, value="e.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {value})"
        return self.driver.execute_script(script, selector)

    def text(self, selector):
        return "".join(self.each(selector))

    def listed(self):
        return self.each("#sets tbody button.plain")

    def search(self, query):
        self.one("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, query)

    def choose(self, name):
        self.search(name)
        self.one(f"#sets tbody tr:nth-child({self.listed().index(name) + 1})").click()

    def drawn(self):
        return (
            self.one("#enrichment svg").get_attribute("aria-label").removeprefix("Enrichment of ")
        )


@pytest.fixture(scope="module")
def driver():
    options = webdriver.ChromeOptions()
    for flag in ["--headless=new", "--no-sandbox", "--disable-dev-shm-usage"]:
        options.add_argument(flag)
    options.add_argument("--window-size=1400,1000")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")  # Offline.
    with webdriver.Chrome(service=Service(DRIVER), options=options) as chromium:
        yield chromium


@pytest.fixture
def page(driver):
    """Fails the test if the page logs an error, or tries to load anything."""
    yield Page(driver)
    assert driver.get_log("browser") == []


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return preranked(tmp_path_factory.mktemp("preranked"))


def test_it_opens_with_the_comparison_the_counts_and_the_notices(page, run):
    page.open(run)
    assert "400 genes from list.rnk" in page.text("#compared")
    assert page.each("#counts strong")[:4] == ["4 of 24", "▲ 3", "▼ 1", "3"]
    assert "1 of 25 sets left out" in page.text("#notes")
    assert page.each("#top title") == ["up", "up too", "up elsewhere", "down"]
    assert page.each("#omissions") == []
    assert "the 24 with 15 to 500 genes" in page.text("#methods")
    assert "10,000 random gene sets of the same size (seed 1)" in page.text("#methods")
    for part in ["#assumption", "#methods"]:
        assert page.one(part).is_displayed()
        for words in ["assume that genes are independent", "robust adjusted p"]:
            assert words in page.text(part)
    assert "permsea model" in page.text("#assumption")
    assert not re.search("%|permsea model", page.text("#methods"))
    assert "Compute, s" in page.text("#run") and "--ranks" in page.text("#run")


def test_it_shows_both_tiers_and_calls_only_the_robust_one_significant(page, tmp_path):
    sets = {**SETS, "faint": GENES[38:198:4]}
    run = preranked(tmp_path, sets=sets)
    faint = results(run)["faint"]
    assert float(faint["padj"]) <= 0.05 < float(faint["padj_robust"])
    page.open(run)
    assert page.each("#counts strong")[::4] == ["4 of 25", "1"]
    fills = page.each("#top .set rect", "e.getAttribute('fill')")
    assert dict(zip(page.each("#top title"), fills, strict=True))["faint"] == "#d5d9de"
    page.one("#fold").click()
    assert page.listed()[:5:4] == ["up", "faint"] and page.listed()[1] == "down"
    for choice, count in (("significant", 4), ("passing", 5)):
        Select(page.one("#show")).select_by_value(choice)
        assert len(page.listed()) == count
    permsea("report", run, "--figure", "dot")
    dot = (run / "figures/dot.svg").read_text()
    assert "faint" in dot and "only if genes are independent" in dot and "Robust adj. p" in dot


def test_the_methods_say_what_ranked_the_genes(page, tmp_path):
    pvals = np.exp(-(SCORES**2))
    rows = [("gene", "logFC", "PValue"), *zip(GENES, SCORES, pvals, strict=True)]
    table = write_lines(tmp_path / "edger.tsv", rows)
    page.open(analyse("preranked", tmp_path, SETS, "--ranks", table))
    said = "ranked by the normal quantile of the p-value (PValue), with the sign of logFC."
    assert f"The 400 genes of edger.tsv were {said}" in page.text("#methods")


def test_the_table_folds_sorts_filters_and_searches(page, run):
    table = results(run)
    page.open(run)
    assert page.listed()[:3] == ["up", "down", "up elsewhere"]
    page.one("#sets th:nth-child(4) button").click()
    pvals = [float(table[name]["pval"]) for name in page.listed()]
    assert pvals == sorted(float(row["pval"]) for n, row in table.items() if n != "up too")[:15]
    page.one("#sets .small").click()
    assert page.listed()[page.listed().index("up") + 1] == "up too"

    page.one("#fold").click()
    page.one("#sets th:nth-child(3) button").click()
    first = page.listed()
    page.one("#next").click()
    strengths = [float(table[name]["nes"]) for name in first + page.listed()]
    assert strengths == sorted((float(row["nes"]) for row in table.values()), reverse=True)

    page.search("g002")
    assert set(page.listed()) == {name for name in table if "G002" in SETS[name]}
    page.search("ELSE up")
    assert page.listed() == ["up elsewhere"]
    page.search("")
    Select(page.one("#show")).select_by_value("significant")
    Select(page.one("#direction")).select_by_value("-1")
    assert page.listed() == ["down"]


def test_broads_error_rates_are_one_step_away(page, run):
    table = results(run).values()
    page.open(run)
    assert "FDR" not in page.one("main header").text + page.one("#sets").text
    page.one("#broad-note summary").click()
    low = [row for row in table if float(row["fdr"]) <= 0.25]
    assert f"FDR is at most 0.25 for {len(low)} sets" in page.one("#broad-rates").text
    page.one("#broad").click()
    assert page.one("#sets thead").text.split()[-2:] == ["FDR", "FWER"]
    page.one("#fold").click()
    Select(page.one("#show")).select_by_value("fdr")
    assert sorted(page.listed()) == sorted(row["set"] for row in low)


def test_each_collection_has_its_counts_its_top_sets_and_a_filter(page, tmp_path):
    own = ["up too", "down", "spread 00"]
    more = write_lines(tmp_path / "<i>.gmt", [(name, "na", *SETS[name]) for name in own])
    rest = {name: genes for name, genes in SETS.items() if name not in own}
    page.open(preranked(tmp_path, "--sets", more, "--adjust", "collection", sets=rest))
    assert page.each("#collections td") == ["<i>", "3", "2", "1", "1", "sets", "21", "2", "2", "0"]
    assert page.each("#overview h3") == ["<i>", "sets"]
    assert page.each("#top-0 title") == ["up too", "down"]
    assert page.each("#top-1 title") == ["up", "up elsewhere"]
    assert "within each collection" in page.text("#methods")
    Select(page.one("#collection")).select_by_visible_text("<i>")
    assert sorted(page.listed()) == sorted(own)

    # "up" and "up too" first share the gene G004.
    assert page.each("#themes td")[:3] == ["up", "G004, G006, G008, G010, G012, G014", "2"]
    page.one("#themes button").click()
    assert page.listed()[:2] == ["up", "up too"]


def test_the_headings_of_the_top_sets_stand_clear_of_each_other(page, run):
    boxes = page.open(run).each("#top text[font-weight]", "[e.getBBox().x, e.getBBox().width]")
    assert len(boxes) == 6
    assert all(x + width + 8 < after for (x, width), (after, _) in itertools.pairwise(boxes))


def test_notes_on_the_machines_are_apart_from_those_on_the_data(page, tmp_path):
    preranked(tmp_path, "--permutations", 1000)
    page.open(preranked(tmp_path, "--permutations", 2000))
    assert "resuming" in page.text("#machine-notes") and "resuming" not in page.text("header")
    assert "sets left out" in page.text("#notes") and "left out" not in page.text("#machine-notes")


def test_a_list_that_is_named_by_a_number_has_a_title_that_says_so(page, tmp_path):
    rows = (ROOT / "inputs/ranks.rnk").read_text().splitlines()
    table = "".join(f"{cluster}\t{row}\n" for cluster in (0, 1) for row in rows)
    (tmp_path / "markers.tsv").write_text("cluster\tgene\tscore\n" + table)
    inputs = ["--ranks", tmp_path / "markers.tsv", "--sets", ROOT / "inputs/sets.gmt"]
    permsea("preranked", *inputs, "--permutations", 1000, "--out", tmp_path / "out")
    page.open(tmp_path / "out")
    assert page.text("#title") == "List 0"


def test_the_page_draws_what_the_command_line_draws(page, run, tmp_path):
    def numbers(path):
        return [float(number) for number in re.findall(r"[\d.]+", path)]

    permsea("report", run, "--out", tmp_path, "--top", 99)
    page.open(run)
    for name in ["up", "down", "spread 07"]:
        page.choose(name)
        figure = xml.parse(tmp_path / "figures" / f"{name.replace(' ', '_')}.svg")
        assert page.each("#enrichment text") == [
            "".join(text.itertext()) for text in figure.findall("{*}text")
        ]
        paths = page.each("#enrichment path", "e.getAttribute('d')")
        for ours, theirs in zip(paths, figure.findall("{*}path"), strict=True):
            assert numbers(ours) == pytest.approx(numbers(theirs.get("d")), abs=0.11)  # Rounding.
        row = results(run)[name]
        assert page.each("#edge li") == row["leading_edge"].split(",")
        assert f"Observed ES = {float(row['es']):.2f}".replace("-", "−") in page.text("#null")


def test_it_works_by_keyboard(page, run):
    page.open(run)
    page.one("#top [role=button]:last-of-type").send_keys(Keys.ENTER)
    assert page.drawn() == "down"
    page.one("#fold").send_keys(Keys.TAB * 7, Keys.ENTER)  # Past the six headings.
    assert page.drawn() == page.listed()[0]
    page.driver.switch_to.active_element.send_keys(Keys.DOWN)
    assert page.drawn() == page.listed()[1]


def test_figures_can_be_saved_and_the_page_printed(page, run, tmp_path):
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path)}
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    page.open(run).choose("down")
    page.one("#null button:first-child").click()
    page.one("#null button:last-child").click()
    svg, png = (tmp_path / f"Null_distribution_of_down.{kind}" for kind in ["svg", "png"])
    for _ in range(600):
        if svg.exists() and png.exists():
            break
        time.sleep(0.05)
    assert xml.parse(svg).find("{*}path[@class='observed']") is not None
    assert int.from_bytes(png.read_bytes()[16:20], "big") == 4 * 620  # Its width.
    pdf = base64.b64decode(page.driver.print_page())
    assert 2 <= len(re.findall(rb"/Type /Page\b", pdf)) <= 5


def test_names_stay_text(page, tmp_path):
    names = ["</script><script>alert(1)</script>", "<!--<script>", "\"'/\\{data}&amp;", "__proto__"]
    genes = ["<img/src=x>", *GENES[1:]]
    sets = {name: genes[0 : 40 + 2 * i : 2] for i, name in enumerate(names)}
    folder = tmp_path / "<b>&"
    folder.mkdir()
    page.open(preranked(folder, sets=sets, genes=genes))
    for name in names:
        page.choose(name)
        assert page.drawn() == name
        assert page.each("#edge li")[0] == "<img/src=x>"
    assert "<b>&" in page.text("#run")
    assert page.each("main img, main b, main script") == []


def test_huge_scores_and_no_significant_set_still_draw(page, tmp_path):
    sets = {name: genes for name, genes in SETS.items() if name.startswith("spread")}
    page.open(
        preranked(
            tmp_path,
            "--weight",
            2,
            "--allow",
            "alphabetical-list",
            sets=sets,
            scores=SCORES * 1e200,
        )
    )
    assert "No set is significant" in page.text("#top")
    assert not re.search("NaN|Infinity|nan|inf", "".join(page.each("svg", "e.outerHTML")))


def test_a_phenotype_run_shows_the_leading_edge_by_sample(page, tmp_path):
    page.open(phenotype(tmp_path)).choose("up")
    assert "treated (n = 8) and control (n = 8)" in page.text("#compared")
    assert "2,000 permutations of the sample labels" in page.text("#methods")
    assert not page.one("#assumption").is_displayed() and "independent" not in page.text("main")
    order = [*range(0, 16, 2), *range(1, 16, 2)]
    assert page.each("#expression text[transform]") == [f"s{i}" for i in order]

    cells = []
    for path, fill in page.each(
        "#expression .cells path", "[e.getAttribute('d'), e.getAttribute('fill')]"
    ):
        red, _, blue = map(int, re.findall(r"\d+", fill))
        cells += [(int(y), int(x), red - blue) for x, y in re.findall(r"M(\d+) (\d+)", path)]
    redness = np.array([cell[2] for cell in sorted(cells)]).reshape(-1, 16)
    values = expression()[[GENES.index(gene) for gene in page.each("#edge li")]][:, order]
    z = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, ddof=1, keepdims=True)
    assert np.array_equal(np.sign(redness), np.sign(np.round(5 * z)))  # Shades are fifths.


def test_a_model_run_shows_its_samples_its_trend_and_methods_for_a_paper(page, tmp_path):
    run = model(tmp_path, "--design", "~ donor + arm")
    page.open(run).choose("up")
    for words in [
        "filterByExpr, leaving 400 genes",
        "TMM",
        "the design ~ donor + arm was fitted to each gene over 12 samples (5 residual degrees",
        "moderated t statistic for treated (n = 6) against control (n = 6)",
        "2,000 random rotations",
        "competitive and approximate",
    ]:
        assert words in page.text("#methods")
    assert not re.search("independent|ermutation", page.text("#assumption, #top, #plots, #methods"))
    order = [*range(0, 12, 2), *range(1, 12, 2)]
    assert page.each("#expression text[transform]") == [f"s{i:02}" for i in order]
    assert page.each("#trend .fits", "e.getAttribute('d')")[0].count("M") == 400

    # Each sample is drawn where results.h5 puts it, coloured by its arm, and then by its donor.
    paths = page.each("#pca .samples path", "e.getAttribute('d')")
    x, y = np.array([re.match(r"M([\d.]+) ([\d.]+)", path).groups() for path in paths], float).T
    with h5py.File(run / "results.h5") as file:
        assert np.corrcoef(x, file["model/pca/pc1"][0])[0, 1] > 0.9999
        assert np.corrcoef(y, file["model/pca/pc2"][0])[0, 1] < -0.9999
    colours = page.each("#pca .samples path", "e.getAttribute('fill')")
    assert colours == colours[:2] * 6 and colours[0] != colours[1]
    Select(page.one("#colour")).select_by_visible_text("donor")
    assert page.each("#pca .key text") == ["donor", *(f"<b>{i}" for i in range(6))]
    assert len(set(page.each("#pca .samples path", "e.getAttribute('fill')"))) == 6


def test_a_model_of_log_values_with_gaps_and_a_numeric_contrast_still_draws(page, tmp_path):
    values = np.log2(counts() + 1).round(3)
    values[::7, 3] = np.nan
    flags = ["--design", "~ arm + age", "--allow", "repeated-subjects"]
    page.open(model(tmp_path, *flags, values=values))
    assert "used as given" in page.text("#methods") and "TMM" not in page.text("#methods")
    assert "58 genes with missing values" in page.text("#methods")  # Every seventh of 400.
    assert "moderated t statistic for age," in page.text("#methods")
    assert page.each("#pca .key text") == ["age", "141", "111", "80.5", "50.3", "20"]
    assert page.each("#expression text[transform]") == [f"s{i:02}" for i in reversed(range(12))]
    assert not re.search("NaN|Infinity|undefined", "".join(page.each("main", "e.outerHTML")))


def test_a_screen_has_a_map_of_nes_and_says_what_it_leaves_out(page, tmp_path):
    columns = {f"list {i:02}": SCORES * (-1) ** i for i in range(60)}
    run = screen(tmp_path, columns, "--permutations", 1000, "--scale", "t")
    page.open(run)
    assert "the 40 of 60 contrasts" in page.text("#nes figcaption")
    assert len(page.each("#nes circle")) == 4 * 40

    cell = page.each("#nes g > title").index(
        next(tip for tip in page.each("#nes g > title") if tip.startswith("down\nlist 01: NES "))
    )
    page.driver.find_elements("css selector", "#nes g:has(> title)")[cell].click()
    assert (page.text("#title"), page.drawn()) == ("list 01", "down")
    assert page.each("#counts strong")[1:3] == ["▲ 1", "▼ 3"]

    Select(page.one("#contrast")).select_by_index(59)
    assert "no plots here" in page.text("#omissions") and "--plot" in page.text("#plots")
    permsea("report", run, "--contrast", "list 59")
    page.open(run)
    assert "1 of the run's 60 contrasts" in page.text("#omissions")
    assert page.drawn() == page.listed()[0]


def test_a_large_screen_is_summarised_by_set_and_shows_its_strongest_lists(page, tmp_path):
    # Only every third list has a signal: the others mix the genes evenly.
    blank = np.where(np.arange(len(GENES)) % 7 < 3, 1, -1) * (1 + np.arange(len(GENES)) % 11)
    columns = {f"list {i:04}": blank if i % 3 else SCORES.round(3) for i in range(1002)}
    sets = ["--min-size", 20, "--max-size", 20]
    run = screen(tmp_path, columns, *sets, "--permutations", 400, "--scale", "t", "--compact")
    rows = [row for row in read_table(run / "results.tsv") if float(row["padj_robust"]) <= 0.05]
    page.open(run)
    lists = len({row["contrast"] for row in rows})
    assert page.text("#screen-summary").startswith(f"{lists} of 1,002 lists have a set")
    assert len(page.each("#contrast option")) == 300
    page.one("#screen-search").send_keys("ELSE")
    found = str(sum(row["set"] == "up elsewhere" for row in rows))
    assert page.each("#screen-sets td:first-child") == ["up elsewhere"]
    assert page.each("#screen-sets td.number") == [found, "0"]
    page.driver.find_elements("css selector", "#screen-sets button")[1].click()
    assert page.text("#title") == "list 0003" and "--score-column" in page.text("#plots")
    assert not re.search("NaN|undefined|null", page.text("header, #screen, #sets, #overview"))
    permsea("report", run, "--contrast", "list 1000")
    assert page.open(run).text("#title") == "list 1000" and len(page.listed()) == 15


def test_a_large_collection_is_listed_whole_and_plotted_in_part(page, tmp_path):
    sizes = ["--min-size", 400, "--max-size", 400]
    permsea("generate", "--genes", 2000, "--sets", 3100, *sizes, "--samples", 0, "--out", tmp_path)
    inputs = ["--ranks", tmp_path / "ranks.rnk", "--sets", tmp_path / "sets.gmt"]
    permsea("preranked", *inputs, "--permutations", 100, "--no-refine", "--out", tmp_path / "run")
    page.open(tmp_path / "run")
    assert "cover the best 3,000 sets" in page.text("#omissions")  # 1.2 million members.
    rows = results(tmp_path / "run").values()
    ways = [[row["set"] for row in rows if (float(row["es"]) < 0) == down] for down in (0, 1)]
    worst = max(ways, key=len)[-1]
    page.choose(worst)
    assert f"--plot '{worst}'" in page.text("#plots")
