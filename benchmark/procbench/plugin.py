"""The harness's own commands, metrics and formats, registered like anyone else's."""

from procbench.contracts.specs import CommandSpec, FileContent, FormatSpec, MetricSpec, hookimpl

_DISCOVERY = {
    "step_f1": "Harmonic mean of step precision and step recall",
    "jaccard": "Intersection over union of each step and its cluster; ranks the table",
    "strict_jaccard": "jaccard, charged for spare clusters; ranks where K is not given",
    "segment_precision": "Share of the steps' rows that lie in their own cluster",
    "step_precision": "Share of the predicted (video, cluster) pairs that hit their step",
    "step_recall": "Share of the true (video, step) pairs that were hit",
    "frame_f1": "F1 over the rows of steps",
    "mof": "Share of all rows that are right, background included",
}
_NAMED = {
    "accuracy": "Share of rows with the right name",
    "edit": "One minus the normalised edit distance between the sequences of runs",
    "f1@10": "F1 over runs at 10% intersection over union",
    "f1@25": "F1 over runs at 25% intersection over union",
    "f1@50": "F1 over runs at 50% intersection over union",
}
_COMPLETION = {
    "completion_f1": "Harmonic mean of action recall and segment precision; ranks the table",
    "action_recall": "Share of a video's steps that hold a representative",
    "unseen_recall": "Share of a video's unrevealed steps that hold a representative",
}
_SKIPS = {
    "skip_precision": "Share of the steps said to be left out of a video that really were",
    "skip_recall": "Share of the steps left out of a video that were said to be",
}
# Where several files could be a video's, the one whose ending comes first here is taken.
_FORMATS: list[tuple[FileContent, str, str, str]] = [
    ("labels", "label-lines", ".txt", "One label a line; result files of MS-TCN and NN-Viterbi"),
    ("labels", "label-table", ".csv .tsv .txt", "Spans, starts or rows, of one video or many"),
    ("labels", "label-array", ".npy", "One whole number or name a row"),
    ("labels", "ranges", ".txt", "Lines such as `1-30 SIL` or `<open><jar> (5-40)`"),
    ("labels", "audacity", ".txt", "Audacity's labels"),
    ("labels", "boris", ".csv .tsv", "BORIS's aggregated events, or its START and STOP rows"),
    ("labels", "elan", ".eaf .txt", "ELAN's files and its tab-delimited export"),
    ("labels", "via", ".csv .json", "VIA's temporal segments and its projects"),
    ("labels", "label-studio", ".json .csv", "Label Studio's JSON, JSON-MIN and CSV exports"),
    ("labels", "label-json", ".json", "ActivityNet's and COIN's layout, or lists of spans"),
    ("labels", "label-xml", ".xml", "The tracks of CVAT for video; Breakfast's XML"),
    ("features", "numpy", ".npy .npz", "One array; the output of video_features"),
    ("features", "feature-table", ".txt .csv .tsv", "A row a line, with or without a header"),
    ("features", "hdf5", ".h5 .hdf5 .hdf", "One array, or one for each video"),
    ("subtitles", "subtitles", ".srt .vtt", "SubRip and WebVTT, also with rolling captions"),
    ("subtitles", "whisper", ".tsv .json", "Whisper's transcripts"),
]
_READERS = {
    "labels": "read_label_file",
    "features": "read_features",
    "subtitles": "read_subtitles",
}


@hookimpl
def procbench_formats() -> list[FormatSpec]:
    return [
        FormatSpec(
            name=name,
            target=f"procbench.io:{_READERS[content]}",
            summary=summary,
            content=content,
            suffixes=tuple(suffixes.split()),
        )
        for content, name, suffixes, summary in _FORMATS
    ]


@hookimpl
def procbench_metrics() -> list[MetricSpec]:
    return [
        *(
            MetricSpec(name=name, target=f"procbench.metrics:{name}", summary=text)
            for name, text in _DISCOVERY.items()
        ),
        MetricSpec(
            name="order_agreement",
            target="procbench.metrics:order_agreement",
            summary="Share of the pairs of matched steps that the procedure puts in usual order",
            needs=("procedure",),
        ),
        *(
            MetricSpec(
                name=name,
                target=f"procbench.metrics:{name}",
                summary=text,
                track="completion",
            )
            for name, text in _COMPLETION.items()
        ),
        *(
            MetricSpec(
                name=name,
                target=f"procbench.metrics:{name}",
                summary=text,
                track="recognition",
                needs=("steps",),
            )
            for name, text in _SKIPS.items()
        ),
        MetricSpec(
            name="cte_f1",
            target="procbench.metrics:cte_f1",
            summary="The expected value of CTE's F1; it can exceed 1",
            citation="Kukleva et al., CVPR 2019",
            needs=("steps",),
        ),
        MetricSpec(
            name="asot_f1",
            target="procbench.metrics:asot_f1",
            summary="The expected value of ASOT's F1; it can exceed 1",
            citation="Xu and Gould, CVPR 2024",
        ),
        MetricSpec(
            name="asot_mof",
            target="procbench.metrics:asot_mof",
            summary="ASOT's MoF, without the true background; equals segment_precision",
            citation="Xu and Gould, CVPR 2024",
        ),
        MetricSpec(
            name="asot_miou",
            target="procbench.metrics:asot_miou",
            summary="ASOT's mIoU, without the true background",
            citation="Xu and Gould, CVPR 2024",
        ),
        MetricSpec(
            name="cnc_f1",
            target="procbench.metrics:cnc_f1",
            summary="CnC's F1 over matched pairs, with background as a step",
            citation="Bansal et al., ECCV 2022",
            needs=("steps",),
        ),
        MetricSpec(
            name="cnc_iou",
            target="procbench.metrics:cnc_iou",
            summary="CnC's IoU over matched pairs, with background as a step",
            citation="Bansal et al., ECCV 2022",
            needs=("steps",),
        ),
        *(
            MetricSpec(
                name=f"matched_{name}",
                target=f"procbench.metrics:matched_{name.replace('@', '_at_')}",
                summary=f"{name}, after clusters are matched to steps",
                citation="Abu Farha and Gall, CVPR 2019",
            )
            for name in ("edit", "f1@10", "f1@25", "f1@50")
        ),
        MetricSpec(
            name="video_mof",
            target="procbench.metrics:video_mof",
            summary="mof with a matching of its own for each video",
            citation="Sarfraz et al., CVPR 2021",
        ),
        *(
            MetricSpec(
                name=name,
                target=f"procbench.metrics:{name.replace('@', '_at_')}",
                summary=text,
                citation="Abu Farha and Gall, CVPR 2019",
                named=True,
            )
            for name, text in _NAMED.items()
        ),
    ]


@hookimpl
def procbench_commands() -> list[CommandSpec]:
    return [
        CommandSpec(name=name, target=f"procbench.cli.{target}", summary=summary)
        for name, target, summary in [
            ("run", "run:run", "Run methods on a dataset, or run a suite."),
            ("tune", "tune:tune", "Search a grid of parameters on validation tasks."),
            ("score", "score:score", "Score predictions that were made elsewhere."),
            ("list", "listing:list_plugins", "List methods, datasets, metrics and more."),
            ("plugin", "plugin:app", "Start a plugin, or check one."),
        ]
    ]
