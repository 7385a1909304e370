"""Where each part of the board lies. In HTML, a page is a view of index.html."""

import re

from procbench_leaderboard.ranking.sections import Section
from procbench_leaderboard.render.cells import Link
from procbench_leaderboard.text import short_hash

FOLDER = "pages"
METHODS = Link(page="methods.md", anchor="methods")
PAPERS = Link(page="papers.md", anchor="papers")
PICTURE = "time.svg"

_LONGEST_NAME = 40


def dataset_link(name: str) -> Link:
    stem = _plain(name)
    if f"{stem}.md" in (METHODS.page, PAPERS.page):
        stem = f"{stem}-{short_hash(name)}"
    return Link(page=f"{stem}.md", anchor=f"dataset-{stem}")


def section_link(section: Section) -> Link:
    """Named after its title, so that a link to it survives the coming of other sections."""
    page = dataset_link(section.example.dataset.name).page
    return Link(page=page, anchor=f"data-{short_hash(section.title)}")


def method_link(name: str) -> Link:
    return Link(page=METHODS.page, anchor=f"method-{_plain(name)}")


def _plain(name: str) -> str:
    """Fit for a file's name and an address, and different for different names."""
    plain = re.sub(r"[^a-z0-9-]+", "_", name.lower())[:_LONGEST_NAME]
    return plain if plain == name else f"{plain}-{short_hash(name)}"
