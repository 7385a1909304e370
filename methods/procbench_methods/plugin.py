"""Registers the built-in methods and suites."""

from pathlib import Path

from procbench import MethodSpec, SuiteSpec, hookimpl

_ELHAMIFAR_NAING = "Elhamifar and Naing, ICCV 2019"
_NAING_ELHAMIFAR = "Naing and Elhamifar, BMVC 2020"
_ALAYRAC = "Alayrac et al., CVPR 2016"
# The development tasks of these two datasets. No method has been tuned on their other tasks.
_REAL_DATA = (
    "captaincook4d/cucumber_raita",
    "captaincook4d/microwave_egg_sandwich",
    "captaincook4d/pinwheels",
    "captaincook4d/tomato_mozzarella_salad",
    "50salads/split_1",
    "50salads/split_2",
    "50salads/split_3",
    "50salads/salad",
    "50salads/salad_1_2_3",
)


@hookimpl
def procbench_methods() -> list[MethodSpec]:
    return [*_discovery_methods(), *_completion_methods()]


def _discovery_methods() -> list[MethodSpec]:
    return [
        MethodSpec(
            name="uniform",
            target="procbench_methods.discovery.baselines:Uniform",
            summary="K equal blocks",
            needs=(),
            baseline=True,
        ),
        MethodSpec(
            name="constant",
            target="procbench_methods.discovery.baselines:Constant",
            summary="One cluster",
            needs=(),
            baseline=True,
        ),
        MethodSpec(
            name="kmeans",
            target="procbench_methods.discovery.kmeans:KMeans",
            summary="PCA, then k-means on all segments",
            baseline=True,
        ),
        MethodSpec(
            name="command",
            target="procbench_methods.discovery.command:Command",
            summary="Your own program, in its own environment, given with -p script=FILE",
        ),
        MethodSpec(
            name="nearest-centroid",
            target="procbench_methods.recognition.nearest_centroid:NearestCentroid",
            summary="Each segment takes the label whose mean feature is nearest",
            track="recognition",
            baseline=True,
        ),
        MethodSpec(
            name="fl",
            target="procbench_methods.discovery.jointseqfl.method:FL",
            summary="Facility location over HMM states, for each video alone",
            citation=_ELHAMIFAR_NAING,
            tuned_on=_REAL_DATA,
        ),
        MethodSpec(
            name="seqfl",
            target="procbench_methods.discovery.jointseqfl.method:SeqFL",
            summary="Sequential facility location, for each video alone",
            citation=_ELHAMIFAR_NAING,
            tuned_on=_REAL_DATA,
        ),
        MethodSpec(
            name="jointseqfl",
            target="procbench_methods.discovery.jointseqfl.method:JointSeqFL",
            summary="Sequential facility location over all videos at once",
            citation=_ELHAMIFAR_NAING,
            tuned_on=_REAL_DATA,
        ),
        MethodSpec(
            name="alayrac",
            target="procbench_methods.discovery.alayrac.method:Alayrac",
            summary="Narration alignment, then ordered discriminative clustering",
            citation=_ALAYRAC,
            needs=("features", "narration"),
        ),
        MethodSpec(
            name="alayrac-video",
            target="procbench_methods.discovery.alayrac.method:AlayracVideo",
            summary="Ordered discriminative clustering without narration",
            citation=_ALAYRAC,
        ),
        MethodSpec(
            name="sener",
            target="procbench_methods.discovery.sener.method:Sener",
            summary="A learned embedding and a generalised Mallows model of order",
            citation="Sener and Yao, CVPR 2018",
        ),
        MethodSpec(
            name="cte",
            target="procbench_methods.discovery.cte:CTE",
            summary="Clusters in an embedding of relative time, decoded in order",
            citation="Kukleva et al., CVPR 2019",
        ),
        MethodSpec(
            name="cnc",
            target="procbench_methods.discovery.cnc.method:CnC",
            summary="Cycle-consistent embedding, fuzzy clusters and smoothing; adapted to features",
            citation="Bansal et al., ECCV 2022",
        ),
        MethodSpec(
            name="asot",
            target="procbench_methods.discovery.asot.method:ASOT",
            summary="Self-training on temporally consistent optimal transport",
            citation="Xu and Gould, CVPR 2024",
        ),
        MethodSpec(
            name="hvq",
            target="procbench_methods.discovery.hvq.method:HVQ",
            summary="Hierarchical vector quantisation in an autoencoder, decoded in order",
            citation="Spurio et al., AAAI 2025",
        ),
        MethodSpec(
            name="keystep",
            target="procbench_methods.keystep.discovery:Keystep",
            summary="Our own: learns each step's appearance, length and order",
            tuned_on=(*_REAL_DATA, "openpack/packing", "breakfast/coffee", "demo"),
        ),
    ]


def _completion_methods() -> list[MethodSpec]:
    return [
        MethodSpec(
            name="uniform-random",
            target="procbench_methods.completion.baselines:UniformRandom",
            track="completion",
            summary="Random representatives",
            citation=_NAING_ELHAMIFAR,
            baseline=True,
        ),
        MethodSpec(
            name="uniform-spaced",
            target="procbench_methods.completion.baselines:UniformSpaced",
            track="completion",
            summary="Representatives spread evenly in time",
            needs=(),
            baseline=True,
        ),
        MethodSpec(
            name="features-fl",
            target="procbench_methods.completion.baselines:FeaturesFL",
            track="completion",
            summary="Facility location on the input features",
        ),
        MethodSpec(
            name="unsup-fl",
            target="procbench_methods.completion.sps:UnsupFL",
            track="completion",
            summary="Facility location on an LSTM autoencoder's embedding",
            citation=_NAING_ELHAMIFAR,
            tuned_on=_REAL_DATA,
        ),
        MethodSpec(
            name="unsup-lc",
            target="procbench_methods.completion.sps:UnsupLC",
            track="completion",
            summary="Linear coding on an LSTM autoencoder's embedding",
            citation=_NAING_ELHAMIFAR,
            tuned_on=_REAL_DATA,
        ),
        MethodSpec(
            name="dpplstm",
            target="procbench_methods.completion.dpplstm:DppLSTM",
            track="completion",
            summary="A determinantal point process trained on the seen segments",
            citation="Zhang et al., ECCV 2016",
        ),
        MethodSpec(
            name="sps-fl",
            target="procbench_methods.completion.sps:SpsFL",
            track="completion",
            summary="Learning from partial summaries, with facility location",
            citation=_NAING_ELHAMIFAR,
            tuned_on=_REAL_DATA,
        ),
        MethodSpec(
            name="sps-lc",
            target="procbench_methods.completion.sps:SpsLC",
            track="completion",
            summary="Learning from partial summaries, with linear coding",
            citation=_NAING_ELHAMIFAR,
            tuned_on=_REAL_DATA,
        ),
        MethodSpec(
            name="keystep-completion",
            target="procbench_methods.keystep.completion:KeystepCompletion",
            track="completion",
            summary="Our own: representatives from time and appearance together",
            tuned_on=(*_REAL_DATA, "demo"),
        ),
    ]


@hookimpl
def procbench_suites() -> list[SuiteSpec]:
    """Each file in suites/, described by the comment on its first line."""
    paths = sorted(Path(__file__).with_name("suites").glob("*.yaml"))
    return [SuiteSpec(name=path.stem, path=path, summary=_first_comment(path)) for path in paths]


def _first_comment(path: Path) -> str:
    first_line = path.read_text(encoding="utf-8").partition("\n")[0]
    return first_line.lstrip("# ")
