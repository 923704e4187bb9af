"""The manual stays short, and each of its links leads somewhere."""

import re

import pytest
from product import ROOT

MANUAL = sorted(ROOT.glob("docs/**/*.md"))
OTHERS = [*ROOT.glob("*.md"), *ROOT.glob("*/README.md"), *ROOT.glob("analysis/*/*/README.md")]


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_the_manual_can_be_read_in_one_sitting():
    assert sum(len(page.read_text().split()) for page in MANUAL) <= 30_000


@pytest.mark.parametrize(
    "page",
    [page for page in (*MANUAL, *OTHERS) if not page.parent.name.startswith(".")],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_each_link_leads_somewhere(page):
    def is_sound(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page))
    assert [link for link in links if not is_sound(link)] == []
