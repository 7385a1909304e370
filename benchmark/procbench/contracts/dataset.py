"""The contract of a dataset plugin."""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

from procbench.contracts.data import Dataset
from procbench.contracts.options import Options


class Adapter(Options):
    """Reads one dataset from disk. Its fields are the dataset's `-o` options."""

    layout: ClassVar[str] = ""
    """The files expected, as shown to a user whose folder doesn't match."""
    obtain: ClassVar[str] = ""
    """How to get the data."""

    @abstractmethod
    def load(self, root: Path) -> Dataset:
        """Read labels and lengths now, and leave features to each video's `read`.

        Args:
            root: The dataset's folder. Never write to it.

        Returns:
            The dataset, with no tasks where `root` holds none of it. Unusable files go in
            `Dataset.problems`, so that all of them are reported at once.
        """
