"""CaptainCook4D (Peddi et al., NeurIPS 2024): a task is a recipe."""

from collections import Counter, defaultdict
from pathlib import Path

from procbench import Dataset, InputError, io
from procbench_datasets.adapters.csv_lines import CsvLine, read_csv
from procbench_datasets.reading.base import FileAdapter
from procbench_datasets.reading.builder import build_dataset
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.files import locate
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.matrices import FeatureMatrix
from procbench_datasets.reading.names import slug
from procbench_datasets.reading.settings import read_settings

_STEPS_FILE = "annotation_csv/step_annotations.csv"
_RECIPES_FILE = "annotation_csv/activity_idx_step_idx.csv"
_VIDEOS_FILE = "metadata/video_information.csv"


class CaptainCook4D(FileAdapter):
    """One row a second, grouped by cook."""

    layout = f"""\
  {_STEPS_FILE}
  {_RECIPES_FILE}
  {_VIDEOS_FILE}
  features/<recipe>_<recording>_360p*.npz   one row a second; optional"""
    obtain = """\
  procbench data fetch captaincook4d   gets the annotations, and four recipes' features
  procbench data fetch standard        gets all that `procbench run standard` needs"""

    def load(self, root: Path) -> Dataset:
        folder = locate(root, lambda candidate: (candidate / _STEPS_FILE).is_file())
        if folder is None:
            return Dataset(())
        findings = Findings(self, folder, "CaptainCook4D annotations", read_settings(folder))
        with findings.catch_problem():
            _add_recordings(findings)
        return build_dataset(findings)


def _seconds(line: CsvLine, column: str) -> float:
    text = line.cells[column]
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{line.where}: {text!r} is not a number of seconds.") from None


def _add_recordings(findings: Findings) -> None:
    root = findings.root
    recipes = {}
    for line in read_csv(root / _RECIPES_FILE, "activity_idx", "activity_name"):
        recipes[line.cells["activity_idx"]] = line.cells["activity_name"]
    people = {}
    durations = {}
    for line in read_csv(root / _VIDEOS_FILE, "recording_id", "person_id", "duration(sec)"):
        recording = line.cells["recording_id"]
        people[recording] = line.cells["person_id"]
        durations[recording] = _seconds(line, "duration(sec)")
    features = _feature_files(root / "features")

    for recording, spans in _read_spans(root / _STEPS_FILE).items():
        recipe = recording.partition("_")[0]
        feature_file = findings.single_file(features.get(recording, []))
        entry = VideoEntry(
            task=slug(recipes.get(recipe, f"recipe {recipe}")),
            name=recording,
            labels=spans,
            label_file=root / _STEPS_FILE,
            fps=findings.settings.fps or 1,
            duration=durations.get(recording),
            segment_rows=2,
            group=people.get(recording),
            features=findings.read(FeatureMatrix.open, feature_file),
        )
        findings.add(entry)


def _feature_files(folder: Path) -> dict[str, list[Path]]:
    """By recording id, which is a file's name up to its second underscore."""
    features: dict[str, list[Path]] = defaultdict(list)
    for name, paths in io.list_files(folder, (".npz", ".npy")).items():
        recording = "_".join(name.split("_")[:2])
        features[recording] += paths
    return features


def _read_spans(path: Path) -> dict[str, list[io.Span]]:
    """Each recording's spans."""
    lines = read_csv(path, "recording_id", "step_id", "start_time", "end_time", "description")
    names = _name_steps(lines)
    spans: dict[str, list[io.Span]] = {line.cells["recording_id"]: [] for line in lines}
    for line in lines:
        start, end = _seconds(line, "start_time"), _seconds(line, "end_time")
        if start < 0:
            continue  # The cook skipped this step.
        spans[line.cells["recording_id"]].append(io.Span(names[line.cells["step_id"]], start, end))
    return spans


def _name_steps(lines: list[CsvLine]) -> dict[str, str]:
    """A name for each step id. One step's descriptions vary, and two steps may share one."""
    descriptions: dict[str, Counter[str]] = defaultdict(Counter)
    for line in lines:
        descriptions[line.cells["step_id"]][line.cells["description"]] += 1
    names = {}
    for step, counts in descriptions.items():
        commonest, _ = counts.most_common(1)[0]
        names[step] = f"{_without_repeated_verb(commonest)} (#{step})"
    return names


def _without_repeated_verb(description: str) -> str:
    """A description opens with its verb and a dash, and mostly says the verb again."""
    verb, _, rest = description.partition("-")
    verb, rest = verb.strip(), rest.strip()
    if verb.casefold() in rest.casefold():
        return rest
    return f"{verb} {rest}".strip()
