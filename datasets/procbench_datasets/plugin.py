"""Registers the built-in datasets, extractors and the `data` command."""

from procbench import CommandSpec, DatasetSpec, ExtractorSpec, hookimpl
from procbench_datasets.extract.specs import EXTRACTORS


@hookimpl
def procbench_datasets() -> list[DatasetSpec]:
    return [
        DatasetSpec(
            name="demo",
            target="procbench_datasets.adapters.demo:Demo",
            summary="Generated videos with narration; needs no files",
            embedded=True,
        ),
        DatasetSpec(
            name="folder",
            target="procbench_datasets.adapters.folder:Folder",
            summary="Your own features, labels and subtitles",
        ),
        DatasetSpec(
            name="procel",
            target="procbench_datasets.adapters.procel.adapter:ProceL",
            summary="12 tasks from YouTube, with captions and superframes",
            citation="Elhamifar and Naing, ICCV 2019",
            sample="procbench_datasets.synthetic.samples:procel",
            fetch="procbench_datasets.fetch.sources:PROCEL",
        ),
        DatasetSpec(
            name="inria",
            target="procbench_datasets.adapters.inria.adapter:Inria",
            summary="5 narrated tasks from YouTube, also known as YTI",
            citation="Alayrac et al., CVPR 2016",
            sample="procbench_datasets.synthetic.samples:inria",
            fetch="procbench_datasets.fetch.sources:INRIA",
        ),
        DatasetSpec(
            name="breakfast",
            target="procbench_datasets.adapters.breakfast:Breakfast",
            summary="10 cooking activities by 52 people",
            citation="Kuehne et al., CVPR 2014",
            sample="procbench_datasets.synthetic.samples:breakfast",
            fetch="procbench_datasets.fetch.sources:BREAKFAST",
        ),
        DatasetSpec(
            name="captaincook4d",
            target="procbench_datasets.adapters.captaincook:CaptainCook4D",
            summary="24 recipes filmed from the cook's head, some with mistakes",
            citation="Peddi et al., NeurIPS 2024",
            fetch="procbench_datasets.fetch.sources:CAPTAINCOOK",
        ),
        DatasetSpec(
            name="50salads",
            target="procbench_datasets.adapters.salads:Salads",
            summary="One salad by 25 people, with CNN or accelerometer features",
            citation="Stein and McKenna, UbiComp 2013",
            fetch="procbench_datasets.fetch.sources:SALADS",
        ),
        DatasetSpec(
            name="openpack",
            target="procbench_datasets.adapters.openpack:OpenPack",
            summary="Packing boxes, from four worn motion sensors",
            citation="Yoshimura et al., the OpenPack dataset",
            fetch="procbench_datasets.fetch.sources:OPENPACK",
        ),
        DatasetSpec(
            name="crosstask",
            target="procbench_datasets.adapters.crosstask:CrossTask",
            summary="18 tasks from YouTube",
            citation="Zhukov et al., CVPR 2019",
            fetch="procbench_datasets.fetch.sources:CROSSTASK",
        ),
    ]


@hookimpl
def procbench_extractors() -> list[ExtractorSpec]:
    return list(EXTRACTORS)


@hookimpl
def procbench_commands() -> list[CommandSpec]:
    return [
        CommandSpec(
            name="data",
            target="procbench_datasets.cli:app",
            summary="Check, sample, fetch, extract or export a dataset.",
        )
    ]
