"""The built-in extractors, and the files that they read."""

from procbench import ExtractorSpec

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv"}
    | {".ts", ".webm", ".wmv"}
)

_SPS = "Naing and Elhamifar, BMVC 2020"

EXTRACTORS = [
    ExtractorSpec(
        name="timm",
        target="procbench_datasets.extract.backbones:Timm",
        summary="The pooled features of any timm backbone",
    ),
    ExtractorSpec(
        name="vgg16-conv5",
        target="procbench_datasets.extract.backbones:VggConv5",
        summary="VGG16's last convolution, pooled",
        citation=_SPS,
    ),
    ExtractorSpec(
        name="vgg16-fc2",
        target="procbench_datasets.extract.backbones:VggFc2",
        summary="VGG16's second fully connected layer",
        citation=_SPS,
    ),
    ExtractorSpec(
        name="bag-of-words",
        target="procbench_datasets.extract.bag_of_words:BagOfWords",
        summary="Visual words of VGG16 and of optical-flow histograms",
        citation="Elhamifar and Naing, ICCV 2019",
    ),
]
