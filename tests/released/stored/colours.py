"""The extractor that made extraction/."""

import numpy as np

import procbench


class Colours(procbench.Extractor):
    cells: int = 2

    def picture_size(self):
        return self.cells, self.cells

    def fit(self, sample, device):
        return {"mean": np.concatenate(list(sample)).mean(axis=0)}

    def encoder(self, fitted, device):
        return lambda batch: (batch - fitted["mean"]).reshape(len(batch), -1)
