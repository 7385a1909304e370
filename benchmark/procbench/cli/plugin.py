"""`procbench plugin new` and `procbench plugin check`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from procbench.cli import flags
from procbench.contracts.specs import DatasetSpec, MethodSpec
from procbench.errors import unknown
from procbench.registry import plugins as registry

app = typer.Typer()


@app.command()
def new(folder: Annotated[Path, Argument(metavar="DIR", help="It names the method.")]) -> None:
    """Write an installable package with a working method and its test."""
    from procbench.cli.scaffold import write_plugin

    name = write_plugin(folder)
    # Without the dot, pip would look for a stranger's package of that name.
    path = folder if folder.is_absolute() else f"./{folder}"
    print(f"Wrote the method {name} in {folder}. Next:")
    print(f"  pip install -e {shlex.quote(str(path))}")
    print(f"  procbench run --method {name} --dataset demo")
    print("  procbench leaderboard")


@app.command()
def check(
    name: Annotated[str, Argument(help="A method, path/to/file.py:Class, or a dataset.")],
    param: flags.Params = None,
    data: flags.Data = None,
    option: flags.DatasetOptions = None,
) -> None:
    """Try a method or dataset on small and awkward input."""
    from procbench.api.check import check_dataset, check_method
    from procbench.contracts.options import parse_pairs

    methods = registry.names(MethodSpec)
    datasets = registry.names(DatasetSpec)
    if name.lower() in methods or ".py" in name:
        checks = check_method(name, parse_pairs(param))
    elif name.lower() in datasets:
        checks = check_dataset(name, data, parse_pairs(option))
    else:
        raise unknown("method or dataset", name, [*methods, *datasets])
    failed = 0
    for result in checks:
        if result.problem is None:
            print(f"ok    {result.name}")
        else:
            print(f"FAIL  {result.name}: {result.problem}")
            failed += 1
    if failed:
        print(f"{name} failed {failed} of the checks.")
        raise typer.Exit(1)
    print(f"{name} passed every check.")
