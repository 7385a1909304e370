"""Small synthetic datasets in the real layouts, so that any command can be tried without data."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import savemat

from procbench import BACKGROUND
from procbench_datasets.adapters.inria.release import FRAMES_A_ROW
from procbench_datasets.synthetic.generator import Dials, Recording, generate, name_steps

_VIDEO_FPS = 30
_PEOPLE = [f"person_{number}" for number in range(10)]


def procel(root: Path) -> None:
    """The official layout, with features at two rows a second as `data extract` leaves them."""
    fps, dials = 2, Dials(rows=300, background_share=0.35)
    _start(root, fps=fps)
    for task, count in {"make_coffee": 12, "perform_cpr": 8, "repot_plant": 10}.items():
        steps = name_steps(task, count)
        recordings = list(generate(task, steps, _PEOPLE, dials, fps))
        names = [f"{task}_{number + 1:04}" for number in range(len(recordings))]
        for name, recording in zip(names, recordings, strict=True):
            np.save(_made(root / task / "features") / f"{name}.npy", recording.features)
        _write_lines(
            root / task / "readme.txt",
            (
                f"https://example.invalid/{name}\t{name}\t0\t{len(recording.truth) / fps:g}"
                for name, recording in zip(names, recordings, strict=True)
            ),
        )
        videos = [_procel_cells(recording, count, fps) for recording in recordings]
        content = {key: _cells(video[key] for video in videos) for key in videos[0]}
        savemat(root / task / "data.mat", {"grammar": _cells(steps), **content})


def _procel_cells(recording: Recording, steps: int, fps: float) -> dict[str, Any]:
    times = [
        np.array([run[1:] for run in recording.runs if run[0] == step]).reshape(-1, 2) / fps
        for step in range(steps)
    ]
    # Superframes of uneven length, which know nothing of the steps.
    rows = len(recording.truth)
    cuts = np.cumsum(np.random.default_rng(rows).integers(3, 6, rows))
    bounds = np.array([0, *cuts[cuts < rows], rows]) / fps
    superframes = np.column_stack([bounds[:-1], bounds[1:]])
    return {
        "key_steps_time": _cells(times),
        "key_steps_frame": _cells(map(_frames, times)),
        "superframe_time": superframes,
        "superframe_frame": _frames(superframes),
        "caption": _cells(caption.text for caption in recording.narration),
        "caption_time": _cells([[c.start, c.end]] for c in recording.narration),
    }


def inria(root: Path) -> None:
    """The authors' processed release, which is the layout that has narration."""
    fps, dials = _VIDEO_FPS / FRAMES_A_ROW, Dials(rows=150, background_share=0.5)
    _start(root)
    for task, count in {"coffee": 10, "cpr": 7, "repot": 8}.items():
        steps = name_steps(task, count)
        recordings = list(generate(task, steps, _PEOPLE, dials, fps))
        names = [f"{task}_{number + 1:04}" for number in range(len(recordings))]
        vision, language = root / "VISION" / task, root / "NLP" / task
        content = {
            "X": _cells(recording.features for recording in recordings),
            # BACKGROUND is -1, which picks the last column.
            "Y": _cells(np.eye(count + 1)[recording.truth] for recording in recordings),
            "hw3": np.array([(name,) for name in names], [("clipid", object)]),
        }
        savemat(_made(vision / "features") / "full_dataset.mat", content)
        said = Counter(step for recording in recordings for _, step in recording.mentions)
        tokens = [step for step, _ in said.most_common()]
        _write_lines(
            _made(language / "count_files") / f"{task}_lem_dobj_count",
            (f"{said[step]} {steps[step]}" for step in tokens),
        )
        np.savetxt(_made(language / "sim_mat") / f"{task}_sim_mat.txt", np.eye(len(tokens)), "%g")
        for name, recording in zip(names, recordings, strict=True):
            facts = {"nimgs": len(recording.truth) * FRAMES_A_ROW, "fps": _VIDEO_FPS}
            savemat(_made(vision / "videos_info") / f"{name}.mat", facts)
            _write_lines(
                _made(language / "simple_trlst") / f"{name}.trlst",
                (
                    f"{tokens.index(step)} {row / fps:.2f} {row / fps + 1:.2f}"
                    for row, step in recording.mentions
                ),
            )


def breakfast(root: Path) -> None:
    """The layout of CTE and ASOT, with people from all four splits. Breakfast has no narration."""
    dials = Dials(rows=400, dimensions=64, background_share=0.13)
    people = [f"P{number:02}" for number in (3, 4, 5, 6, 16, 17, 18, 19, 29, 30, 42, 43)]
    _start(root)
    mapping = {"SIL": None}
    for task, count in {"coffee": 6, "juice": 7, "sandwich": 8}.items():
        steps = name_steps(task, count)
        labels = {BACKGROUND: "SIL"} | {n: step.replace(" ", "_") for n, step in enumerate(steps)}
        mapping |= dict.fromkeys(labels.values())
        for person, recording in zip(people, generate(task, steps, people, dials), strict=True):
            name = f"{person}_cam01_{person}_{task}"
            np.save(_made(root / "features" / task) / f"{name}.npy", recording.features)
            _write_lines(_made(root / "groundTruth") / name, (labels[n] for n in recording.truth))
    _write_lines(
        _made(root / "mapping") / "mapping.txt", (f"{n} {name}" for n, name in enumerate(mapping))
    )


def _start(root: Path, **settings: object) -> None:
    """The mark comes first, so that even half of a sample can't pass for real data."""
    content = {"format_version": 1, "synthetic": "true", "features": "generated", **settings}
    _write_lines(
        _made(root) / "dataset.yaml", (f"{key}: {value}" for key, value in content.items())
    )


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def _cells(values: Iterable[Any]) -> NDArray[np.object_]:
    """A MATLAB column of cells."""
    return np.fromiter(values, object).reshape(-1, 1)


def _frames(times: NDArray[Any]) -> NDArray[Any]:
    return np.rint(times * _VIDEO_FPS + [1, 0]) if times.size else np.empty((0, 0))
