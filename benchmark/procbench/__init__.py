"""A plugin-based benchmark suite for procedure learning.

The public API is the names below, `procbench.io` and `procbench.metrics`. Each name is imported
when first used, which keeps the command line quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from procbench.api.discover import discover as discover
    from procbench.api.run import run as run
    from procbench.api.score import score as score
    from procbench.cache.files import atomic_write as atomic_write
    from procbench.cache.steps import cache_folder as cache_folder
    from procbench.cache.steps import cached as cached
    from procbench.contracts.arrays import BACKGROUND as BACKGROUND
    from procbench.contracts.arrays import Floats as Floats
    from procbench.contracts.arrays import Ints as Ints
    from procbench.contracts.data import Caption as Caption
    from procbench.contracts.data import Dataset as Dataset
    from procbench.contracts.data import Task as Task
    from procbench.contracts.data import Video as Video
    from procbench.contracts.dataset import Adapter as Adapter
    from procbench.contracts.extractor import Extractor as Extractor
    from procbench.contracts.method import Completion as Completion
    from procbench.contracts.method import CompletionMethod as CompletionMethod
    from procbench.contracts.method import CompletionTask as CompletionTask
    from procbench.contracts.method import Discovery as Discovery
    from procbench.contracts.method import DiscoveryMethod as DiscoveryMethod
    from procbench.contracts.method import DiscoveryTask as DiscoveryTask
    from procbench.contracts.method import Epoch as Epoch
    from procbench.contracts.method import PartialSummary as PartialSummary
    from procbench.contracts.options import parse_pairs as parse_pairs
    from procbench.contracts.source import Source as Source
    from procbench.contracts.specs import CommandSpec as CommandSpec
    from procbench.contracts.specs import DatasetSpec as DatasetSpec
    from procbench.contracts.specs import ExtractorSpec as ExtractorSpec
    from procbench.contracts.specs import MethodSpec as MethodSpec
    from procbench.contracts.specs import MetricSpec as MetricSpec
    from procbench.contracts.specs import SuiteSpec as SuiteSpec
    from procbench.contracts.specs import hookimpl as hookimpl
    from procbench.errors import InputError as InputError
    from procbench.errors import MethodError as MethodError
    from procbench.registry.datasets import data_folder as data_folder
    from procbench.registry.datasets import load_dataset as load_dataset
    from procbench.registry.plugins import available as available
    from procbench.registry.plugins import find as find
    from procbench.registry.targets import load_target as load_target
    from procbench.results.fingerprints import fingerprint as fingerprint
    from procbench.results.outcome import Outcome as Outcome
    from procbench.results.outcome import Result as Result
    from procbench.results.prediction import Prediction as Prediction
    from procbench.results.record import Record as Record
    from procbench.results.store import read_prediction as read_prediction
    from procbench.results.store import read_records as read_records

_EXPORTS = {
    "contracts.dataset": "Adapter",
    "api.run": "run",
    "contracts.arrays": "BACKGROUND Floats Ints",
    "cache.steps": "cache_folder cached",
    "contracts.data": "Caption Dataset Task Video",
    "errors": "InputError MethodError",
    "contracts.extractor": "Extractor",
    "cache.files": "atomic_write",
    "results.fingerprints": "fingerprint",
    "registry.datasets": "data_folder load_dataset",
    "contracts.method": "Completion CompletionMethod CompletionTask Discovery DiscoveryMethod"
    " DiscoveryTask Epoch PartialSummary",
    "contracts.options": "parse_pairs",
    "results.prediction": "Prediction",
    "results.record": "Record",
    "registry.plugins": "available find",
    "api.score": "score",
    "api.discover": "discover",
    "contracts.source": "Source",
    "contracts.specs": "CommandSpec DatasetSpec ExtractorSpec MethodSpec MetricSpec SuiteSpec"
    " hookimpl",
    "results.store": "read_prediction read_records",
    "results.outcome": "Outcome Result",
    "registry.targets": "load_target",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__version__ = "0.1.0"

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name in ("io", "metrics"):
            return import_module(f"procbench.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'procbench' has no attribute {name!r}")
        return getattr(import_module(f"procbench.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "io", "metrics"]
