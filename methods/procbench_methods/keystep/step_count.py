"""Chooses K: the fewest steps that explain unseen cycles about as well as any number does."""

from dataclasses import replace

import numpy as np

from procbench import UNLABELLED
from procbench_methods.keystep.corpus import Corpus

_CANDIDATES = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24, 32, 40, 48, 64)
_STARTS = 3  # For each candidate.
_TOLERANCE = 0.8  # Of one step's share of what the best K leaves unexplained.
# Real steps have detail at every scale, so the cosine never quite stops rising. Beyond a usual
# number of steps, it has to rise faster than this power of K.
_USUAL_STEPS = 14
_GROWTH = 0.35
# Pieces of about a row are no longer noisier for being shorter, so a larger K would always win.
_MIN_ROWS_PER_STEP = 13
_ALWAYS_TRIED = 8  # Steps, however few the rows.
_STRAY_ROWS = 0.05  # A video with no more unlabelled rows than this is labelled throughout.


def choose_steps(corpus: Corpus, named: int, most: int, rng: np.random.Generator) -> int:
    """A K of at most `most` that holds every labelled step, and the `named` first ones.

    A video that is labelled throughout shows that the job has no steps but those.
    """
    given = [labels for labels in corpus.labels if labels is not None]
    fewest = max([named, *(int(labels.max()) + 1 for labels in given)])
    if fewest > 0 and any(np.mean(labels == UNLABELLED) <= _STRAY_ROWS for labels in given):
        return fewest

    # With several parts, one step could stand for several that follow each other.
    corpus = replace(corpus, settings=corpus.settings.model_copy(update={"parts": 1}))
    rows = np.median([end - start for _, _, start, end in corpus.cycles()])
    resolvable = max(rows / _MIN_ROWS_PER_STEP, _ALWAYS_TRIED)
    candidates = {min(max(steps, fewest), most) for steps in _CANDIDATES if steps <= resolvable}
    scores: dict[int, float] = {}
    for steps in sorted(candidates):
        cosine = max(_held_out_cosine(corpus, steps, rng), 1e-3)
        scores[steps] = np.log(cosine) - _GROWTH * max(np.log(steps / _USUAL_STEPS), 0)
        if steps > _USUAL_STEPS and scores[steps] < max(scores.values()):
            break
    best = max(scores.values())
    tolerance = _TOLERANCE * max(1 - np.exp(best), 0)
    return min(steps for steps, score in scores.items() if score >= best - tolerance / steps)


def _held_out_cosine(corpus: Corpus, steps: int, rng: np.random.Generator) -> float:
    """The mean cosine between a piece and the other cycles' centroid of its step.

    More steps have more centroids, but also shorter and so noisier pieces.
    """
    trainer, _ = corpus.embed(steps)
    means = []
    for fit in trainer.fits_from_starts(_STARTS, rng):
        cosines = trainer.model(fit, held_out=True).cosines(trainer.cycles)
        means.append(np.sum(cosines * fit.posterior.parts) / fit.posterior.parts.sum())
    return float(np.median(means))  # A start can fail altogether.
