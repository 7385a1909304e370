"""Registers the `discover` command."""

from procbench import CommandSpec, hookimpl


@hookimpl
def procbench_commands() -> list[CommandSpec]:
    return [
        CommandSpec(
            name="discover",
            target="procbench_discover.cli:discover",
            summary="Find the procedure in unlabelled videos.",
        )
    ]
