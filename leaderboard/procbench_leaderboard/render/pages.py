"""Renders templates. Every page extends base.html and is one file that works offline."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from procbench_leaderboard.render import escape, palette


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("procbench_leaderboard"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(palette=palette, step_class=palette.step_class)
    environment.filters.update(markdown=escape.markdown, fenced=escape.fenced, latex=escape.latex)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def render(template: str, /, **context: Any) -> str:
    """Fill in a file of templates/. Those named *.html escape every value."""
    return _environment().get_template(template).render(context)
