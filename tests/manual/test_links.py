"""The manual's links lead somewhere, the files that it names are in the tree, and the README leads to every page."""

import re

from support.program import CHECKOUT

README = CHECKOUT / "README.md"
PAGES = [README, *sorted((CHECKOUT / "docs").rglob("*.md"))]
SOURCE_FOLDERS = "analysis app base bench cli db exporters extension importers loader mpi record remote scripts tests views"


def links(page):
    """Each link's file, and its anchor or ""."""
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_lead_somewhere():
    assert [(page.name, target.name, anchor) for page in PAGES for target, anchor in links(page)
            if not target.exists() or anchor and anchor not in anchors(target)] == []


def test_named_files_exist():
    pattern = rf"`((?:{SOURCE_FOLDERS.replace(' ', '|')})/[\w./-]*)`"
    named = {path for page in PAGES for path in re.findall(pattern, page.read_text()) if "NAME" not in path}
    assert named
    assert [path for path in named if not (CHECKOUT / path).exists()] == []


def test_readme_leads_to_every_page():
    assert set(PAGES) - {target for target, _ in links(README)} == {README}
