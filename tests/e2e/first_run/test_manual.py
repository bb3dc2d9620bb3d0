"""The manual, against itself and the source."""

import re

from support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_every_page_and_picture_is_linked():
    reached = set()
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = (page.parent / path).resolve() if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"
            reached.add(target)
    assert {*ROOT.glob("docs/*.md"), *ROOT.glob("docs/images/*")} <= reached


def test_each_stored_file_is_in_the_table_with_its_version():
    rows = (ROOT / "docs/state.md").read_text().splitlines()
    source = "".join(path.read_text() for path in ROOT.glob("src/**/*.c"))
    declared = re.findall(r'StoredFile \w+ = {\.name = "(.*?)", \.format = (\d+)', source)
    assert declared
    for name, version in declared:
        assert any(f"`{name}`" in row and row.endswith(f"| {version} |") for row in rows), name
