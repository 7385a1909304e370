"""The commands `procbench discover` and `procbench apply`."""

import csv
import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import procbench
from procbench_discover import api
from procbench_discover.files import Output
from procbench_discover.summary import format_summary

Out = Annotated[Path, Option(metavar="DIR", help="Where to write.")]
Export = Annotated[
    str, Option(metavar="elan,label-studio", help="Also write files for these annotation editors.")
]
Device = Annotated[str, Option(metavar="auto|cpu|cuda")]
Json = Annotated[bool, Option("--json", help="Print the content of procedure.json.")]


def discover(
    folder: Annotated[Path, Argument(help="Videos of one job, or their feature files.")],
    steps: Annotated[str, Option(metavar="K|auto", help="The most steps to look for.")] = "auto",
    exact: Annotated[bool, Option("--exact", help="Look for just K steps.")] = False,
    labels: Annotated[
        Path | None, Option(metavar="DIR", help="Your own spans for some videos, or parts of them.")
    ] = None,
    option: Annotated[
        list[str] | None,
        Option(
            "-o", "--option", metavar="NAME=VALUE", help="How to read --labels, such as tier=A."
        ),
    ] = None,
    names: Annotated[
        str, Option(metavar="A,B,...", help='Names for the steps. Put one with a comma in "".')
    ] = "",
    export: Export = "",
    out: Out = Path("procedure"),
    method: Annotated[str, Option(metavar="M", help="A discovery method.")] = "keystep",
    param: Annotated[
        list[str] | None,
        Option(
            "-p",
            "--param",
            metavar="NAME=VALUE",
            help="A parameter of the method, or extractor.NAME=VALUE.",
        ),
    ] = None,
    extractor: Annotated[
        str | None, Option(metavar="NAME", help="Extract with this, also where there are features.")
    ] = None,
    fps: Annotated[
        float | None, Option(metavar="N", help="Rows a second, to extract or in the feature files.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0)] = 0,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Find the steps of a job in recordings of it, their order, and where each happens.

    Writes a page that plays them, a time study, each video's steps, and a model for `apply`.
    Files there that you edit are kept, and count as labels at the next run.
    """
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        outputs = api.discover(
            folder,
            steps=steps,
            exact=exact,
            labels=labels,
            label_options=procbench.parse_pairs(option),
            names=_split_list(names),
            export=_split_list(export),
            out=out,
            method=method,
            params=procbench.parse_pairs(param),
            extractor=extractor,
            fps=fps,
            seed=seed,
            device=device,
        )
    _report(outputs, as_json)


def apply(
    procedure: Annotated[Path, Argument(help="A folder that `procbench discover` wrote.")],
    recordings: Annotated[Path, Argument(help="A video, a feature file, or a folder of either.")],
    out: Out = Path("applied"),
    export: Export = "",
    method: Annotated[
        str | None,
        Option(metavar="FILE.py:CLASS", help="The method, if it isn't a registered one."),
    ] = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Label new recordings with a procedure's steps, and list where they depart from it.

    Writes the same files as `discover`, and changes nothing in the procedure's folder.
    """
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        output = api.apply(
            procedure, recordings, out=out, export=_split_list(export), method=method, device=device
        )
    _report([output], as_json)


def _split_list(text: str) -> list[str]:
    """As a line of CSV, so that a name in quotes may have a comma."""
    (cells,) = csv.reader([" ".join(text.split())], skipinitialspace=True)
    return [cell.strip() for cell in cells]


def _report(outputs: Sequence[Output], as_json: bool) -> None:
    for output in outputs:
        for message in output.messages:
            print(message, file=sys.stderr)
    if as_json:
        procedures = [{"folder": str(output.folder), **output.document} for output in outputs]
        print(json.dumps({"procedures": procedures}, indent=1))
    else:
        for output in outputs:
            print(f"\n{format_summary(output)}")
    if any(output.broken for output in outputs):
        raise Exit(1)
