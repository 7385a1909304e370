"""Chooses between ProceL's two layouts, for each task."""

from pathlib import Path

from procbench import Dataset
from procbench_datasets.adapters.procel import official, shen
from procbench_datasets.reading.base import FileAdapter
from procbench_datasets.reading.builder import build_dataset
from procbench_datasets.reading.files import locate, task_folders
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.settings import Rate, read_settings

_TASK_MARKERS = ("data.mat", "annotations")
_SEGMENT_SECONDS = 2


class ProceL(FileAdapter):
    """Twelve tasks. Nobody distributes the videos or their features."""

    layout = """\
  Official:     <task>/data.mat, <task>/readme.txt
                <task>/features/<video>.npy, with `fps` (rows a second) in dataset.yaml
  Shen et al.:  <task>/mapping.txt, <task>/annotations/<video>.csv, <task>/subtitles/<video>.srt
                <task>/video_embd/<video>_video_embeddings.npy"""
    obtain = """\
  procbench data fetch procel     gets the annotations, and the videos from YouTube
  procbench data extract procel   turns the videos into features
  The dataset's page is https://www.khoury.northeastern.edu/home/eelhami/procel.htm"""

    fps: Rate | None = None
    """Rows of features a second. By default as in dataset.yaml."""

    def load(self, root: Path) -> Dataset:
        folder = locate(root, lambda candidate: bool(task_folders(candidate, _TASK_MARKERS)))
        if folder is None:
            return Dataset(())
        # The archive unpacks to a folder of its own, which dataset.yaml may stand beside.
        settings = read_settings(folder, root)
        if self.fps is not None:
            settings = settings.model_copy(update={"fps": self.fps})

        official_tasks = task_folders(folder, ("data.mat",))
        findings = Findings(self, folder, "official" if official_tasks else "Shen et al.", settings)
        for task, task_folder in task_folders(folder, _TASK_MARKERS).items():
            add_task = official.add_task if task in official_tasks else shen.add_task
            with findings.catch_problem():
                add_task(findings, task, task_folder, _SEGMENT_SECONDS)
        return build_dataset(findings)
