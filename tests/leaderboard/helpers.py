"""Records made by hand, and ways to read the board back."""

import csv
import io

import numpy as np

from procbench import TRACKS, Record, metrics
from procbench.results.record import DatasetInfo, Fingerprint, MethodInfo, Settings, VideoScore
from procbench.results.store import write_record
from procbench_leaderboard.board.files import build_board

TASKS = ("salad", "tea")


def discovery_videos(counts, people):
    """A record's videos, from videos x (clusters + 1) x (steps + 1) counts."""
    ids = [*range(counts.shape[1] - 1), -1]
    return tuple(
        VideoScore(
            name=f"video-{index}",
            group=person,
            overlaps=[(ids[k], ids[g], int(table[k, g])) for k, g in np.argwhere(table)],
        )
        for index, (table, person) in enumerate(zip(counts, people, strict=True))
    )


def record(
    name="alpha",
    skill=0.5,
    *,
    task="salad",
    seed=0,
    tasks=TASKS,
    labels="L",
    features="F",
    people=8,
    method=(),
    dataset=(),
    settings=(),
    **fields,
):
    """A method that gets about `skill` of the rows right. With `seen`, it is a completion one."""
    settings = Settings(**{"normalize": "center", **dict(settings)})
    track = "discovery" if settings.seen is None else "completion"
    if settings.labelled is not None:
        track = "recognition"
    cohort = {}
    for each in tasks:
        cohort[each] = Fingerprint(
            labels=labels + each, features=features + each if features else None
        )
    values = {
        "track": track,
        "method": MethodInfo(name=name, **{"source": "code", "told": ("K",), **dict(method)}),
        "dataset": DatasetInfo(
            **{"name": "kitchen", "features": "cnn", "tasks": len(TASKS), **dict(dataset)}
        ),
        "settings": settings,
        "task": task,
        "seed": seed,
        "seconds": 1.5,
        "cohort": cohort,
        "command": f"procbench run --method {name} --task {','.join(tasks)}",
    }
    if "error" not in fields:
        rng = np.random.default_rng([seed, *f"{name} {task}".encode()])
        values |= _finished_fields(track, skill, people, rng)
    return Record(**(values | fields))


def _finished_fields(track, skill, people, rng):
    shares = (1 - skill) / 4 + skill * np.eye(4)
    # Each person's rows of each step are the same for every method, as in real records.
    true_rows = np.array([np.random.default_rng(it).poisson(200, 4) for it in range(people)])
    counts = rng.multinomial(true_rows, shares).transpose(0, 2, 1)
    videos = discovery_videos(counts, [f"person-{index}" for index in range(people)])
    scores = {name: metrics.from_overlaps(name, counts)[0] for name in TRACKS["discovery"].rankable}
    if track == "recognition":
        rankable = TRACKS[track].rankable
        scores = {it: metrics.from_overlaps(it, counts, matching=False)[0] for it in rankable}
    if track == "completion":
        completion = TRACKS["completion"]
        by_video = np.clip(rng.normal(skill, 0.05, people), 0, 1)
        videos = tuple(
            video.model_copy(update={"scores": dict.fromkeys(completion.rankable, score)})
            for video, score in zip(videos, by_video.tolist(), strict=True)
        )
        linked = {own_name: scores[name] for name, own_name in completion.comparable.items()}
        scores = dict.fromkeys(completion.rankable, by_video.mean()) | linked
    return {"scores": scores, "videos": videos, "clusters": 3, "steps": ("cut", "mix", "pour")}


def run(name="alpha", skill=0.5, *, tasks=TASKS, seeds=1, **details):
    """The records of one whole run."""
    return [
        record(name, skill, task=task, seed=seed, tasks=tasks, seeds=seeds, **details)
        for task in tasks
        for seed in range(seeds)
    ]


def store(folder, records):
    for each in records:
        write_record(folder, each)
    return folder


def markdown(records, rank_by=None):
    """All the Markdown pages of the board, as one text."""
    return joined_markdown(build_board(records, rank_by))


def joined_markdown(board):
    return "\n".join(text for name, text in board.items() if name.endswith(".md"))


def lines(records, rank_by=None):
    """The lines of the board's CSV."""
    return list(csv.DictReader(io.StringIO(build_board(records, rank_by)["leaderboard.csv"])))
