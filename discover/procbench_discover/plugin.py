"""Registers the commands `discover` and `apply`."""

from procbench import CommandSpec, hookimpl


@hookimpl
def procbench_commands() -> list[CommandSpec]:
    return [
        CommandSpec(
            name="discover",
            target="procbench_discover.cli:discover",
            summary="Find the procedure in unlabelled videos.",
        ),
        CommandSpec(
            name="apply",
            target="procbench_discover.cli:apply",
            summary="Check new recordings against a discovered procedure.",
        ),
    ]
