"""`procbench data export`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import procbench


def export(
    dataset: Annotated[str, Argument(help="A name from `procbench list datasets`.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    layout: Annotated[
        str, Option(metavar="folder|cte|asot", help="procbench's own, or that of CTE and ASOT.")
    ] = "folder",
    data: Annotated[Path | None, Option(help="The dataset's folder.")] = None,
    option: Annotated[
        list[str] | None, Option("-o", "--option", help="A dataset option: name=value.")
    ] = None,
    task: Annotated[str | None, Option(metavar="T,...", help="Only these tasks.")] = None,
    labels: Annotated[bool, Option(help="Write the labels too.")] = True,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Write a dataset's features and labels as plain files, for other programs."""
    from procbench_datasets.export.exporting import export_dataset

    options = procbench.parse_pairs(option)
    written = export_dataset(
        dataset, out, layout=layout, data=data, options=options, tasks=task, labels=labels
    )
    if as_json:
        print(json.dumps(written, indent=1))
        return
    print(f"Wrote {sum(written['tasks'].values()):,} videos to {out}.")
    for note in written["notes"]:
        print(f"Note: {note}")
    if written["layout"] == "folder":
        print(f"Next: procbench data check folder --data {shlex.quote(str(out))}")
