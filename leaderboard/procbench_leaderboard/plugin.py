"""Registers the commands that draw pages."""

from procbench import CommandSpec, hookimpl


@hookimpl
def procbench_commands() -> list[CommandSpec]:
    return [
        CommandSpec(name=name, target=f"procbench_leaderboard.{target}", summary=summary)
        for name, target, summary in [
            ("leaderboard", "cli:leaderboard", "Write the leaderboard from result folders."),
            ("compare", "paper.commands:compare", "Test whether one method beats another."),
            ("table", "paper.commands:table", "Write a table of methods by datasets."),
            ("figure", "paper.figures.commands:app", "Draw timelines, a sweep or the steps."),
            ("report", "report.command:report", "Write one HTML page of timelines and curves."),
        ]
    ]
