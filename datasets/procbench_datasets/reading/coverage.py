"""Chooses the videos to use where only some have labels or features."""

from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.notes import counted


def usable_entries(findings: Findings) -> list[VideoEntry]:
    """The entries with labels if any has labels, and of those, with features if any has them."""
    entries = findings.entries
    if entries and all(entry.labels is None and entry.features is None for entry in entries):
        findings.problems.append(
            f"{findings.root}: found {counted(len(entries))}, but neither features nor labels. "
            "`procbench data extract` computes features."
        )
        return []
    labelled = _prefer_labelled(entries, findings)
    return _prefer_with_features(labelled, findings)


def _prefer_labelled(entries: list[VideoEntry], findings: Findings) -> list[VideoEntry]:
    labelled = [entry for entry in entries if entry.labels is not None]
    unlabelled = [entry for entry in entries if entry.labels is None]
    if not labelled or not unlabelled:
        return entries
    for entry in unlabelled:
        findings.video_notes.add("no labels", entry.name)
    findings.notes.append(f"Left out {counted(len(unlabelled))} without labels.")

    only_features = [entry for entry in unlabelled if entry.features is not None]
    if only_features and all(entry.features is None for entry in labelled):
        findings.problems.append(
            f"{findings.root}: no feature file is named like a label file. For instance, "
            f"{only_features[0].name} has only features and {labelled[0].name} only labels."
        )
    return labelled


def _prefer_with_features(entries: list[VideoEntry], findings: Findings) -> list[VideoEntry]:
    with_features = [entry for entry in entries if entry.features is not None]
    without_features = [entry for entry in entries if entry.features is None]
    if not with_features or not without_features:
        return entries
    for entry in without_features:
        findings.video_notes.add("no features", entry.name)
    findings.notes.append(
        f"Coverage: {len(with_features):,} of {counted(len(entries))} have features; "
        "the others are left out."
    )
    return with_features
