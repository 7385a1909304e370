"""Describes the built-in extractors, without importing the libraries that they need."""

from procbench import ExtractorSpec

_NAING_AND_ELHAMIFAR = "Naing and Elhamifar, BMVC 2020"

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
        citation=_NAING_AND_ELHAMIFAR,
    ),
    ExtractorSpec(
        name="vgg16-fc2",
        target="procbench_datasets.extract.backbones:VggFc2",
        summary="VGG16's second fully connected layer",
        citation=_NAING_AND_ELHAMIFAR,
    ),
    ExtractorSpec(
        name="bag-of-words",
        target="procbench_datasets.extract.bag_of_words:BagOfWords",
        summary="Visual words of VGG16 and of optical-flow histograms",
        citation="Elhamifar and Naing, ICCV 2019",
    ),
]
