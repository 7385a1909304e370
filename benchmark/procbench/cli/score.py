"""`procbench score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from procbench.cli import flags


def score(
    predictions: Annotated[
        Path, Argument(help="A file for each video in a folder, or one for all.")
    ],
    dataset: Annotated[str, Option(metavar="D", help="The dataset whose labels are the truth.")],
    data: flags.Data = None,
    option: flags.DatasetOptions = None,
    task: flags.Tasks = None,
    steps: Annotated[int | None, Option(metavar="K", help="Refuse more than K clusters.")] = None,
    metrics: flags.Metrics = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Save it for the leaderboard.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="Save it as this seed of the name's row.")
    ] = None,
    out: flags.Out = Path("results"),
    as_json: flags.Json = False,
) -> None:
    """Score discovery predictions that were made elsewhere. No features are needed."""
    from procbench.api import score as scoring
    from procbench.cli import output
    from procbench.contracts.options import parse_pairs
    from procbench.planning.request import make_request

    with output.quiet_stdout():
        outcome = scoring.score(
            predictions,
            dataset,
            data=data,
            options=parse_pairs(option),
            tasks=task,
            steps=steps,
            metrics=metrics,
            name=name,
            seed=seed,
            out=out,
        )
    if as_json:
        output.print_json(outcome)
        return
    output.print_results(outcome, make_request(metrics=metrics).metrics)
    if name is not None:
        seeds = outcome.results[0].records[0].seeds
        if seeds > 1:
            print(f"These are the scores of seed {seed}. Its row now has {seeds} seeds.")
        output.print_closing(outcome, out)
    else:
        print("Not saved. --name NAME saves it for the leaderboard.")
