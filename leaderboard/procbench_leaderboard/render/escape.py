"""Keeps users' text as text in CSV, Markdown and LaTeX. Jinja does the same for HTML."""

import html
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
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≈": r"$\approx$",
        "≠": r"$\neq$",
        "∞": r"$\infty$",
    }
)
# TeX would join these pairs, such as the hyphens of --lr, into another character.
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[!?])(?=`)")
# pdfLaTeX has Greek only in mathematics, which suits a letter that stands alone, as in λ=0.1.
_LONE_GREEK = re.compile(r"(?<![\u0370-\u03ff])[\u0370-\u03ff](?![\u0370-\u03ff])")
# HTML gives these letters the same names as TeX.
_GREEK_NAMES = """
    alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau
    upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega
"""
_GREEK = {html.unescape(f"&{name};"): f"$\\{name}$" for name in _GREEK_NAMES.split()}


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
    pieces = _LIGATURE.split(_one_line(text))
    escaped = "{}".join(piece.translate(_LATEX) for piece in pieces)
    return _LONE_GREEK.sub(lambda letter: _GREEK.get(letter[0], letter[0]), escaped)


def fenced(lines: Sequence[str]) -> str:
    """A Markdown block of shell commands, whose fence none of them can close."""
    text = "\n".join(lines)
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}sh\n{text}\n{fence}"
