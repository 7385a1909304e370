"""Reads about.yaml: what the board says of tracks, metrics and datasets."""

from functools import cache
from importlib.resources import files

import yaml
from pydantic import BaseModel, ConfigDict, Field


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class AboutTrack(_Entry):
    summary: str = ""
    featured: str | None = None


class AboutFeatures(_Entry):
    short: str
    kind: str


class AboutDataset(_Entry):
    title: str
    kind: str = ""
    features: dict[str, AboutFeatures] = Field(default_factory=dict)


class About(_Entry):
    tracks: dict[str, AboutTrack]
    metrics: dict[str, str]
    datasets: dict[str, AboutDataset]
    own_methods: list[str]
    other_algorithm_in: dict[str, list[str]]

    def track(self, name: str) -> AboutTrack:
        return self.tracks.get(name, AboutTrack())

    def dataset(self, name: str) -> AboutDataset:
        return self.datasets.get(name, AboutDataset(title=name))

    def features(self, dataset: str, features: str) -> AboutFeatures:
        described = self.dataset(dataset)
        return described.features.get(features, AboutFeatures(short=features, kind=described.kind))


@cache
def about() -> About:
    path = files("procbench_leaderboard.board") / "about.yaml"
    return About.model_validate(yaml.safe_load(path.read_text(encoding="utf-8")))
