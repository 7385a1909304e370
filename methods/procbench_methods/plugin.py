"""Registers the built-in methods and suites."""

from pathlib import Path
from typing import Any

from procbench import MethodSpec, SuiteSpec, hookimpl

_JOINTSEQFL = "Elhamifar and Naing, ICCV 2019"
_SPS = "Naing and Elhamifar, BMVC 2020"
_ALAYRAC = "Alayrac et al., CVPR 2016"
_REAL_DATA = ("captaincook4d", "50salads")


def _method(name: str, target: str, summary: str, citation: str = "", **more: Any) -> MethodSpec:
    target = f"procbench_methods.{target}"
    return MethodSpec(name=name, target=target, summary=summary, citation=citation, **more)


def _completer(name: str, target: str, summary: str, citation: str = "", **more: Any) -> MethodSpec:
    return _method(name, target, summary, citation, track="completion", **more)


@hookimpl
def procbench_methods() -> list[MethodSpec]:
    return [
        _method(
            "uniform", "discovery.baselines:Uniform", "K equal blocks", needs=(), baseline=True
        ),
        _method("constant", "discovery.baselines:Constant", "One cluster", needs=(), baseline=True),
        _method(
            "kmeans", "discovery.kmeans:KMeans", "PCA, then k-means on all segments", baseline=True
        ),
        _method(
            "fl",
            "discovery.jointseqfl.method:FL",
            "Facility location over HMM states, for each video alone",
            _JOINTSEQFL,
            tuned_on=_REAL_DATA,
        ),
        _method(
            "seqfl",
            "discovery.jointseqfl.method:SeqFL",
            "Sequential facility location, for each video alone",
            _JOINTSEQFL,
            tuned_on=_REAL_DATA,
        ),
        _method(
            "jointseqfl",
            "discovery.jointseqfl.method:JointSeqFL",
            "Sequential facility location over all videos at once",
            _JOINTSEQFL,
            tuned_on=_REAL_DATA,
        ),
        _method(
            "alayrac",
            "discovery.alayrac.method:Alayrac",
            "Narration alignment, then ordered discriminative clustering",
            _ALAYRAC,
            needs=("features", "narration"),
        ),
        _method(
            "alayrac-video",
            "discovery.alayrac.method:AlayracVideo",
            "Ordered discriminative clustering without narration",
            _ALAYRAC,
        ),
        _method(
            "sener",
            "discovery.sener.method:Sener",
            "A learned embedding and a generalised Mallows model of order",
            "Sener and Yao, CVPR 2018",
        ),
        _method(
            "cte",
            "discovery.cte:CTE",
            "Clusters in an embedding of relative time, decoded in order",
            "Kukleva et al., CVPR 2019",
        ),
        _method(
            "asot",
            "discovery.asot.method:ASOT",
            "Self-training on temporally consistent optimal transport",
            "Xu and Gould, CVPR 2024",
        ),
        _method(
            "keystep",
            "keystep.discovery:Keystep",
            "Our own: learns how far to trust order and appearance",
            tuned_on=(*_REAL_DATA, "demo"),
        ),
        _completer(
            "uniform-random",
            "completion.baselines:UniformRandom",
            "Random representatives",
            _SPS,
            baseline=True,
        ),
        _completer(
            "uniform-spaced",
            "completion.baselines:UniformSpaced",
            "Representatives spread evenly in time",
            needs=(),
            baseline=True,
        ),
        _completer(
            "features-fl",
            "completion.baselines:FeaturesFL",
            "Facility location on the input features",
        ),
        _completer(
            "unsup-fl",
            "completion.sps:UnsupFL",
            "Facility location on an LSTM autoencoder's embedding",
            _SPS,
            tuned_on=_REAL_DATA,
        ),
        _completer(
            "unsup-lc",
            "completion.sps:UnsupLC",
            "Linear coding on an LSTM autoencoder's embedding",
            _SPS,
            tuned_on=_REAL_DATA,
        ),
        _completer(
            "dpplstm",
            "completion.dpplstm:DppLSTM",
            "A determinantal point process trained on the seen segments",
            "Zhang et al., ECCV 2016",
        ),
        _completer(
            "sps-fl",
            "completion.sps:SpsFL",
            "Learning from partial summaries, with facility location",
            _SPS,
            tuned_on=_REAL_DATA,
        ),
        _completer(
            "sps-lc",
            "completion.sps:SpsLC",
            "Learning from partial summaries, with linear coding",
            _SPS,
            tuned_on=_REAL_DATA,
        ),
        _completer(
            "keystep-completion",
            "keystep.completion:KeystepCompletion",
            "Our own: representatives from time and appearance together",
            tuned_on=(*_REAL_DATA, "demo"),
        ),
    ]


@hookimpl
def procbench_suites() -> list[SuiteSpec]:
    """Each file in suites/, described by the comment on its first line."""
    return [
        SuiteSpec(name=path.stem, path=path, summary=_first_line(path).lstrip("# "))
        for path in sorted(Path(__file__).with_name("suites").glob("*.yaml"))
    ]


def _first_line(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0]
