"""Readers for the files that datasets and predictions are made of.

Each accepts the ordinary variation between people's files, and refuses the rest with an
`InputError` that names the file and the cause.
"""

from procbench.io.annotations.align import align_annotation
from procbench.io.annotations.annotation import Annotation
from procbench.io.annotations.files import (
    read_annotation,
    read_label_file,
    read_labels,
    read_spans,
    read_video_spans,
)
from procbench.io.annotations.options import LabelOptions
from procbench.io.documents import read_xml
from procbench.io.features import (
    FeatureFile,
    checked_features,
    describe_features,
    feature_shape,
    list_arrays,
    read_features,
)
from procbench.io.formats import format_suffixes
from procbench.io.labels import DEFAULT_BACKGROUND, Labels
from procbench.io.limits import length_advice, lengths_agree
from procbench.io.predictions import find_predictions, read_prediction
from procbench.io.settings import read_yaml
from procbench.io.spans import Span, label_rows, parse_time
from procbench.io.subtitles import read_subtitles
from procbench.io.tables import read_table
from procbench.io.text import list_files, list_folders, read_text
from procbench.io.writing import named_path, write_videos

__all__ = [
    "DEFAULT_BACKGROUND",
    "Annotation",
    "FeatureFile",
    "LabelOptions",
    "Labels",
    "Span",
    "align_annotation",
    "checked_features",
    "describe_features",
    "feature_shape",
    "find_predictions",
    "format_suffixes",
    "label_rows",
    "length_advice",
    "lengths_agree",
    "list_arrays",
    "list_files",
    "list_folders",
    "named_path",
    "parse_time",
    "read_annotation",
    "read_features",
    "read_label_file",
    "read_labels",
    "read_prediction",
    "read_spans",
    "read_subtitles",
    "read_table",
    "read_text",
    "read_video_spans",
    "read_xml",
    "read_yaml",
    "write_videos",
]
