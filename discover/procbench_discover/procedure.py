"""A procedure: numbered steps, their order, and when each recording shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from procbench import Segmentation, Video
from procbench_discover.timeline import Cycle, GivenLabels, Timeline, build_timeline, is_background


@dataclass(frozen=True)
class Step:
    name: str
    """Empty until the steps have been named."""
    cluster: int | None = None
    """The model's number for it. None for a step that only the user's labels have."""
    former_names: tuple[str, ...] = ()
    """Label files that were written before it was renamed still use these."""
    suggested_name: str | None = None
    """From the subtitles, for a step that the user hasn't named."""


@dataclass(frozen=True)
class Procedure:
    steps: tuple[Step, ...]
    order: tuple[int, ...]
    """Indexes into `steps`. A step that is returned to appears again."""
    timelines: tuple[Timeline, ...]

    @property
    def cycles(self) -> list[Cycle]:
        """Those of the recordings that show this job."""
        of_this_job = [timeline for timeline in self.timelines if not timeline.is_other_job]
        return [cycle for timeline in of_this_job for cycle in timeline.cycles]


def label_names(labels: Mapping[str, GivenLabels]) -> list[str]:
    """The steps that the user's labels name, by their earliest start."""
    spans = [span for given in labels.values() for span in given.spans]
    spans.sort(key=lambda span: (span.start, span.name))
    return list(dict.fromkeys(span.name for span in spans if not is_background(span.name)))


def build_procedure(
    videos: Sequence[Video],
    answers: Sequence[Segmentation],
    labels: Mapping[str, GivenLabels],
    cluster_names: Sequence[str | None],
    cluster_order: Sequence[int],
) -> Procedure:
    """Number the clusters in the order of the procedure, leaving out those that no video shows."""
    # Clusters that the method gave no place in the order come last.
    clusters = dict.fromkeys([*cluster_order, *range(len(cluster_names))])
    candidates = [Step(cluster_names[cluster] or "", cluster) for cluster in clusters]
    trial = label_recordings(Procedure(tuple(candidates), (), ()), videos, answers, labels)
    shown = {span.step for timeline in trial.timelines for span in timeline.spans}
    steps = tuple(trial.steps[index] for index in sorted(shown))

    step_of_cluster = _step_of_cluster(steps)
    order = tuple(step_of_cluster[c] for c in cluster_order if c in step_of_cluster)
    return label_recordings(Procedure(steps, order, ()), videos, answers, labels)


def label_recordings(
    known: Procedure,
    videos: Sequence[Video],
    answers: Sequence[Segmentation],
    labels: Mapping[str, GivenLabels],
) -> Procedure:
    """The known steps in these videos. A name that only the labels have becomes a further step."""
    known_names = {step.name for step in known.steps}
    steps = (*known.steps, *(Step(name) for name in label_names(labels) if name not in known_names))
    step_of_cluster = _step_of_cluster(steps)
    step_of_name = {step.name: index for index, step in enumerate(steps)}
    timelines = tuple(
        build_timeline(video, answer, labels.get(video.name), step_of_cluster, step_of_name)
        for video, answer in zip(videos, answers, strict=True)
    )
    return Procedure(steps, known.order, timelines)


def _step_of_cluster(steps: Sequence[Step]) -> dict[int, int]:
    return {step.cluster: index for index, step in enumerate(steps) if step.cluster is not None}
