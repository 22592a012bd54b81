"""The manual agrees with the source, and its links lead somewhere."""

import re

from harness import ROOT

PAGES = [*ROOT.glob("*.md"), ROOT / "inputs/README.md", *(ROOT / "docs").rglob("*.md")]


def test_the_listed_notices_are_those_that_the_program_gives():
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.?pp"))
    source += "".join(path.read_text() for path in (ROOT / "bindings/python/permsea").glob("*.py"))
    text = "".join(
        (ROOT / "docs" / p).read_text() for p in ("notices.md", "internals/notice-codes.md")
    )
    rows = re.findall(r"(?m)^\| (`[^|]*)\|", text)
    listed = set(re.findall(r"`([^`]+)`", "".join(rows)))
    assert set(re.findall(r'\b(?:note|warn|warn_once|doubt)\(\s*"([^"]+)"', source)) <= listed
    assert {code for code in listed if f'"{code}"' not in source} == set()


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_page_and_a_heading():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_users_pages_stay_short():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    assert sum(len(page.read_text().split()) for page in pages) <= 22_000
