"""Small synthetic datasets in the real layouts, so that any command can be tried without data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from scipy.io import savemat

from procbench import BACKGROUND, Floats, Ints
from procbench_datasets.adapters.inria.release import FRAMES_PER_ROW
from procbench_datasets.reading.settings import SETTINGS_FILE
from procbench_datasets.synthetic.generator import Recording, generate
from procbench_datasets.synthetic.options import GeneratorOptions
from procbench_datasets.synthetic.steps import name_steps

_FRAME_RATE = 30
_PEOPLE = [f"person_{number}" for number in range(10)]


def procel(root: Path) -> None:
    """The official layout, with features at two rows a second as `data extract` leaves them."""
    fps = 2
    options = GeneratorOptions(rows=300, background_share=0.35)
    _write_settings(root, fps=fps)
    for task, step_count in {"make_coffee": 12, "perform_cpr": 8, "repot_plant": 10}.items():
        steps = name_steps(task, step_count)
        folder = root / task
        links = []
        videos = []
        for name, recording in _named_recordings(task, steps, options, fps).items():
            np.save(_new_file(folder / "features" / f"{name}.npy"), recording.features)
            duration = len(recording.truth) / fps
            links.append(f"https://example.invalid/{name}\t{name}\t0\t{duration:g}")
            videos.append(_procel_variables(recording, step_count, fps))
        _write_lines(folder / "readme.txt", links)
        content = {"grammar": _cells(steps)}
        for variable in videos[0]:
            content[variable] = _cells(video[variable] for video in videos)
        savemat(folder / "data.mat", content)


def _procel_variables(recording: Recording, step_count: int, fps: float) -> dict[str, Any]:
    """One video's cell in each variable of data.mat."""
    step_times = [_step_rows(recording.truth, step) / fps for step in range(step_count)]
    # Superframes of 3 to 5 rows, drawn without regard to the steps.
    rows = len(recording.truth)
    cuts = np.cumsum(np.random.default_rng(rows).integers(3, 6, rows))
    bounds = np.array([0, *cuts[cuts < rows], rows]) / fps
    superframes = np.column_stack([bounds[:-1], bounds[1:]])
    return {
        "key_steps_time": _cells(step_times),
        "key_steps_frame": _cells(_frame_numbers(times) for times in step_times),
        "superframe_time": superframes,
        "superframe_frame": _frame_numbers(superframes),
        "caption": _cells(caption.text for caption in recording.narration),
        "caption_time": _cells([[caption.start, caption.end]] for caption in recording.narration),
    }


def _step_rows(truth: Ints, step: int) -> Ints:
    """For each time that a step is done, its first row and the row after its last."""
    changes = np.flatnonzero(np.diff(truth == step, prepend=False, append=False))
    return changes.reshape(-1, 2)


def _frame_numbers(times: Floats) -> Floats:
    """From starts and ends in seconds to first and last frames, counted from 1."""
    if times.size == 0:
        return np.empty((0, 0))
    return np.rint(times * _FRAME_RATE + [1, 0])


def inria(root: Path) -> None:
    """The authors' processed release, which is the layout that has narration."""
    fps = _FRAME_RATE / FRAMES_PER_ROW
    options = GeneratorOptions(rows=150, background_share=0.5)
    _write_settings(root)
    for task, step_count in {"coffee": 10, "cpr": 7, "repot": 8}.items():
        steps = name_steps(task, step_count)
        recordings = _named_recordings(task, steps, options, fps)
        _write_inria_vision(root / "VISION" / task, recordings, step_count)
        _write_inria_language(root / "NLP" / task, recordings, steps, fps)


def _write_inria_vision(folder: Path, recordings: Mapping[str, Recording], step_count: int) -> None:
    one_hot = np.eye(step_count + 1)  # BACKGROUND is -1, which picks the last column.
    content = {
        "X": _cells(recording.features for recording in recordings.values()),
        "Y": _cells(one_hot[recording.truth] for recording in recordings.values()),
        "hw3": np.array([(name,) for name in recordings], [("clipid", object)]),
    }
    savemat(_new_file(folder / "features/full_dataset.mat"), content)
    for name, recording in recordings.items():
        video = {"nimgs": len(recording.truth) * FRAMES_PER_ROW, "fps": _FRAME_RATE}
        savemat(_new_file(folder / "videos_info" / f"{name}.mat"), video)


def _write_inria_language(
    folder: Path, recordings: Mapping[str, Recording], steps: Sequence[str], fps: float
) -> None:
    task = folder.name
    counts: Counter[int] = Counter()
    for recording in recordings.values():
        counts.update(mention.step for mention in recording.mentions)
    # A token is a step's rank by how often it is named.
    ranked = [step for step, _ in counts.most_common()]
    vocabulary = [f"{counts[step]} {steps[step]}" for step in ranked]
    _write_lines(folder / "count_files" / f"{task}_lem_dobj_count", vocabulary)
    np.savetxt(_new_file(folder / "sim_mat" / f"{task}_sim_mat.txt"), np.eye(len(ranked)), "%g")
    for name, recording in recordings.items():
        lines = []
        for mention in recording.mentions:
            start = mention.row / fps
            lines.append(f"{ranked.index(mention.step)} {start:.2f} {start + 1:.2f}")
        _write_lines(folder / "simple_trlst" / f"{name}.trlst", lines)


def breakfast(root: Path) -> None:
    """The layout of CTE and ASOT, with people from all four splits. Breakfast has no narration."""
    options = GeneratorOptions(rows=400, dimensions=64, background_share=0.13)
    people = [f"P{number:02}" for number in (3, 4, 5, 6, 16, 17, 18, 19, 29, 30, 42, 43)]
    _write_settings(root)
    all_labels = ["SIL"]
    for task, step_count in {"coffee": 6, "juice": 7, "sandwich": 8}.items():
        steps = name_steps(task, step_count)
        labels = {number: step.replace(" ", "_") for number, step in enumerate(steps)}
        labels[BACKGROUND] = "SIL"
        all_labels += labels.values()
        for person, recording in zip(people, generate(task, steps, people, options), strict=True):
            name = f"{person}_cam01_{person}_{task}"
            np.save(_new_file(root / "features" / task / f"{name}.npy"), recording.features)
            _write_lines(root / "groundTruth" / name, [labels[step] for step in recording.truth])
    mapping = [f"{number} {label}" for number, label in enumerate(dict.fromkeys(all_labels))]
    _write_lines(root / "mapping/mapping.txt", mapping)


def _named_recordings(
    task: str, steps: Sequence[str], options: GeneratorOptions, fps: float
) -> dict[str, Recording]:
    recordings = generate(task, steps, _PEOPLE, options, fps)
    return {f"{task}_{number:04}": video for number, video in enumerate(recordings, start=1)}


def _write_settings(root: Path, **settings: object) -> None:
    """Written before any other file, so that even half of a sample is marked as synthetic."""
    content = {"format_version": 1, "synthetic": True, "features": "generated", **settings}
    with _new_file(root / SETTINGS_FILE).open("x", encoding="utf-8") as file:
        yaml.safe_dump(content, file, sort_keys=False)


def _new_file(path: Path) -> Path:
    """The path, once its folder exists."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with _new_file(path).open("x", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def _cells(values: Iterable[Any]) -> NDArray[np.object_]:
    """A MATLAB column of cells."""
    return np.fromiter(values, object).reshape(-1, 1)
