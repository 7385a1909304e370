"""Where each built-in dataset is published."""

import csv
from pathlib import Path

from procbench import Source, SourceFile

_INRIA = "https://www.di.ens.fr/willow/research/instructionvideos"
_CROSSTASK = "https://www.di.ens.fr/~dzhukov/crosstask"
_MS_TCN_URL = "https://zenodo.org/records/3625992/files/data.zip?download=1"
_MS_TCN = {"data.zip": _MS_TCN_URL}
_MS_TCN_SIZE = "about 30 GB: MS-TCN's I3D features of three datasets, of which one is kept"


def _listed_files(dataset: str) -> tuple[SourceFile, ...]:
    manifest = Path(__file__).with_name("manifests") / f"{dataset}.csv"
    return tuple(
        SourceFile(
            path=row["path"],
            url=row["url"],
            size=int(row["bytes"]),
            sha256=row["sha256"],
            tasks=tuple(row["tasks"].split()),
            held_out=row["part"] == "held-out",
        )
        for row in csv.DictReader(manifest.read_text(encoding="utf-8").splitlines())
    )


PROCEL = Source(
    archives={
        "ProceL_dataset.zip": "https://drive.google.com/uc?id=1b8PoZlYeNMP3PieJ3_80KkeibaCmmljS"
    },
    folder="ProceL_dataset",
    finish="procbench_datasets.fetch.videos:fetch_procel",
    size="the annotations, then some 47 hours of YouTube video at up to 480p (roughly 10 to 20 GB)",
    terms="Annotations by Elhamifar and Naing, ICCV 2019: see "
    "https://www.khoury.northeastern.edu/home/eelhami/procel.htm. The videos belong to their "
    "uploaders, and YouTube's terms of service apply to downloading them.",
    manual="ProceL has no published features. Make them with `procbench data extract procel`.",
)

INRIA = Source(
    archives={
        "VISION_data.zip": f"{_INRIA}/release/VISION_data.zip",
        "NLP_data.zip": f"{_INRIA}/release/NLP_data.zip",
    },
    folder="data_new/data_release",  # Only the raw videos' archive has it.
    terms=f"Alayrac et al., CVPR 2016. We know of no stated licence: see {_INRIA}/.",
    manual="These are the authors' features and narration. To extract features of your own, get "
    "the raw videos into another folder:\n"
    f"  procbench data fetch inria --data DIR --from {_INRIA}/data_new.tar.gz\n"
    "  procbench data extract inria --data DIR",
)

BREAKFAST = Source(
    archives=_MS_TCN,
    folder="data/breakfast",
    size=_MS_TCN_SIZE,
    terms="Kuehne et al., CVPR 2014, under CC BY 4.0. Features by Abu Farha and Gall, CVPR 2019.",
)

SALADS = Source(
    files=_listed_files("50salads"),
    archives=_MS_TCN,
    folder="data/50salads",
    size=_MS_TCN_SIZE,
    terms="Stein and McKenna, UbiComp 2013, under CC BY-NC-SA 4.0: no commercial use. "
    "CNN features by Lea et al., and I3D features by Abu Farha and Gall, CVPR 2019.",
    manual="`procbench data fetch standard-held-out` gets splits 4 and 5 of Lea et al. MS-TCN's "
    "I3D features (30 GB) go into a folder of their own:\n"
    f'  procbench data fetch 50salads --data DIR --from "{_MS_TCN_URL}"',
)

CROSSTASK = Source(
    archives={
        name: f"{_CROSSTASK}/{name}" for name in ("crosstask_release.zip", "crosstask_features.zip")
    },
    size="about 30 GB, nearly all of it features",
    terms="Zhukov et al., CVPR 2019. We know of no stated licence.",
)

CAPTAINCOOK = Source(
    files=_listed_files("captaincook4d"),
    terms="Peddi et al., NeurIPS 2024, under Apache-2.0. The Perception Encoder features are "
    "from https://github.com/ValeriaMegale/aml-2025-mistake-detection.",
    manual="These are all the annotations, and the features of four recipes. "
    "`procbench data fetch standard-held-out` gets four more.",
)

OPENPACK = Source(
    files=_listed_files("openpack"),
    terms="Yoshimura et al., the OpenPack dataset, under CC BY-NC-SA 4.0: no commercial use.",
)
