"""Results as a notebook wants them: a pandas frame, or a table in HTML."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


# Jupyter would typeset the text between two dollar signs.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"


def as_frame(rows: Sequence[Mapping[str, Any]]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(rows)


def html_table(caption: str, heading: str, lines: Sequence[tuple[str, Mapping[str, float]]]) -> str:
    """Each line is a name and its scores, which are shown in percent. All text is escaped."""
    metrics = list(dict.fromkeys(name for _, scores in lines for name in scores))
    head = "".join(f"<th>{escape(text)}</th>" for text in [heading, *metrics])
    body = []
    for name, scores in lines:
        cells = [f"{100 * scores[it]:.1f}" if it in scores else "-" for it in metrics]
        numbers = "".join(f"<td>{cell}</td>" for cell in cells)
        body.append(f"<tr><th>{escape(name)}</th>{numbers}</tr>")
    return (
        f'<table class="{_NO_MATHS}"><caption>{escape(caption)} (%)</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(body)}</tbody></table>"
    )


def html_paragraph(text: str) -> str:
    return f'<p class="{_NO_MATHS}">{escape(text)}</p>'
