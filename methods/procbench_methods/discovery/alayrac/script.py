"""The first stage: a task's main steps, from the narration of its videos."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from procbench import Caption, InputError, Ints, Video
from procbench_methods.discovery.alayrac.phrases import verb_objects
from procbench_methods.shared.alignment import align


def find_script(
    videos: Sequence[Video], steps: int, vocabulary: int, rng: np.random.Generator
) -> list[list[Caption | None]]:
    """For each of at most K steps in order, where each video mentions it, if it does."""
    phrases_by_video = [verb_objects(video.narration) for video in videos]
    counts = Counter(phrase.text for phrases in phrases_by_video for phrase in phrases)
    if not counts:
        raise InputError(
            'The narration holds no English "verb object" phrase, which alayrac needs. '
            "alayrac-video works without narration."
        )
    common = sorted(counts, key=lambda text: (-counts[text], text))[:vocabulary]
    symbols = {text: symbol for symbol, text in enumerate(common)}

    mentions_by_video = []
    sequences = []
    for phrases in phrases_by_video:
        mentions = _last_mentions([phrase for phrase in phrases if phrase.text in symbols])
        mentions_by_video.append(mentions)
        sequences.append(np.array([symbols[mention.text] for mention in mentions], int))
    alignment = align(sequences, rng)

    script = []
    for slot in _best_supported_slots(alignment.votes, steps):
        text = common[alignment.votes[:, slot].argmax()]
        aligned = zip(mentions_by_video, alignment.slots, strict=True)
        script.append([_mention_in(slot, text, mentions, slots) for mentions, slots in aligned])
    return script


def _last_mentions(phrases: list[Caption]) -> list[Caption]:
    """Each distinct phrase once, where it is last said."""
    last = {phrase.text: position for position, phrase in enumerate(phrases)}
    return [phrases[position] for position in sorted(last.values())]


def _best_supported_slots(votes: Ints, limit: int) -> Ints:
    """In order, at most `limit` slots: those whose commonest symbol has the most votes."""
    support = votes.max(axis=0)
    count = min(limit, np.count_nonzero(support))
    strongest_first = np.argsort(-support, kind="stable")
    return np.sort(strongest_first[:count])


def _mention_in(slot: int, text: str, mentions: list[Caption], slots: Ints) -> Caption | None:
    """A video's mention of `text`, if the alignment put it in `slot`."""
    for mention, its_slot in zip(mentions, slots, strict=True):
        if its_slot == slot and mention.text == text:
            return mention
    return None
