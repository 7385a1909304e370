"""Renders templates. Every page extends base.html and is one file that works offline."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape

from procbench_leaderboard.render import escape, palette
from procbench_leaderboard.text import listed

_THIS_PACKAGE = "procbench_leaderboard"


def render(template: str, /, *, package: str = _THIS_PACKAGE, **context: Any) -> str:
    """Fill in a file of a package's templates/ folder. Those named *.html escape every value.

    Another package's templates can extend and include ours, such as base.html.
    """
    return _environment(package).get_template(template).render(context)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(_THIS_PACKAGE)]),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(palette=palette, step_class=palette.step_class)
    environment.filters.update(markdown=escape.markdown, fenced=escape.fenced, latex=escape.latex)
    environment.filters.update(listed=listed)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
