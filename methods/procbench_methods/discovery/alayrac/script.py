"""The first stage: a task's main steps, from the narration of its videos."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from procbench import Caption, InputError, Video
from procbench_methods.discovery.alayrac.phrases import verb_objects
from procbench_methods.shared.alignment import align


def find_script(
    videos: Sequence[Video], steps: int, vocabulary: int, rng: np.random.Generator
) -> list[list[Caption | None]]:
    """For each of at most K steps in order, where each video mentions it, if it does."""
    spoken = [verb_objects(video.narration) for video in videos]
    counts = Counter(token.text for tokens in spoken for token in tokens)
    if not counts:
        raise InputError(
            'The narration holds no English "verb object" phrase, which alayrac needs. '
            "alayrac-video works without narration."
        )
    common = sorted(counts, key=lambda text: (-counts[text], text))[:vocabulary]
    symbols = {text: symbol for symbol, text in enumerate(common)}
    mentions = [_last_mentions([t for t in tokens if t.text in symbols]) for tokens in spoken]
    alignment = align([np.array([symbols[m.text] for m in own], int) for own in mentions], rng)
    support, winners = alignment.votes.max(axis=0), alignment.votes.argmax(axis=0)
    kept = np.sort(np.argsort(-support, kind="stable")[: min(steps, np.count_nonzero(support))])
    placed = [
        {(slot, mention.text): mention for slot, mention in zip(slots, own, strict=True)}
        for slots, own in zip(alignment.slots, mentions, strict=True)
    ]
    return [[video.get((slot, common[winners[slot]])) for video in placed] for slot in kept]


def _last_mentions(tokens: list[Caption]) -> list[Caption]:
    last = {token.text: position for position, token in enumerate(tokens)}
    return [tokens[position] for position in sorted(last.values())]
