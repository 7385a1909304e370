"""Keeps users' text as text in CSV, Markdown and LaTeX. Jinja does the same for HTML."""

import re
from collections.abc import Sequence

# A spreadsheet reads a cell that starts with one of these as a formula.
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")

# An underscore between two letters or digits can't start emphasis, so step_f1 stays readable.
_MARKDOWN = re.compile(
    r"""
    [\\`*\[\]|~$\#!]
    | (?<![^\W_]) _     # An underscore with no letter or digit before it,
    | _ (?![^\W_])      # or with none after it.
    """,
    re.VERBOSE,
)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # Else they'd be arguments of \\.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "±": r"$\pm$",
        "\N{MINUS SIGN}": "$-$",
        "\N{EN DASH}": "--",
    }
)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def csv_cell(text: str) -> str:
    """A text cell for `csv.writer`, which does the quoting. Don't pass numbers through it."""
    return f"'{text}" if _FORMULA.match(text) else text


def markdown(text: str) -> str:
    """Text for a table cell, or for anywhere in a line but its start."""
    with_backslashes = _MARKDOWN.sub(r"\\\g<0>", _one_line(text))
    return with_backslashes.translate(_ENTITIES)


def latex(text: str) -> str:
    """Text for a table cell or a caption."""
    return _one_line(text).translate(_LATEX)


def fenced(lines: Sequence[str]) -> str:
    """A Markdown block of shell commands, whose fence none of them can close."""
    text = "\n".join(lines)
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}sh\n{text}\n{fence}"
