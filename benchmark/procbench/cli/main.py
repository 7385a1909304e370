"""Reads the command line and reports errors. It imports only the command that was asked for."""

import logging
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import procbench
from procbench.contracts.specs import CommandSpec
from procbench.errors import InputError, MethodError
from procbench.registry import plugins as registry
from procbench.registry.targets import load_target


def _show_version(asked: bool) -> None:
    if asked:
        print(f"procbench {procbench.__version__}")
        raise typer.Exit


def _root(
    debug: Annotated[
        bool, typer.Option("--debug", help="Show tracebacks, and run units in this process.")
    ] = False,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Benchmark procedure learning: find a task's key-steps, their order, and where they happen."""


def _listed_only() -> None:
    """Stands in the help for a command whose code wasn't imported."""


def _build_app(asked: str | None) -> typer.Typer:
    """An app with the command that was asked for, or else with every command's name."""
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    names = registry.names(CommandSpec)
    if asked in names:
        names = [asked]
    for name in names:
        spec = registry.find(CommandSpec, name)
        command = load_target(spec.target) if name == asked else _listed_only
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=spec.summary, no_args_is_help=True)
        else:
            app.command(name, short_help=spec.summary)(command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with 0 (done), 1 (something failed) or 2 (the input is wrong)."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    debug = "--debug" in words
    if debug:
        # It may stand anywhere, but belongs to the root command.
        words = ["--debug", *(word for word in words if word != "--debug")]
    asked = next((word for word in words if not word.startswith("-")), None)
    logging.basicConfig(format="%(levelname)s: %(message)s", force=True)
    logging.getLogger("procbench").setLevel(logging.DEBUG if debug else logging.WARNING)
    try:
        app = _build_app(asked)
        app(words, prog_name="procbench")
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (InputError, MethodError, OSError) as error:
        if debug:
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
