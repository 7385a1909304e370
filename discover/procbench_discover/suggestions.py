"""Suggests a step's name from what is said during it, and not elsewhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from procbench import Caption, Video
from procbench_discover.naming import is_placeholder
from procbench_discover.procedure import Procedure
from procbench_discover.timeline import Timeline

_CLAUSE_END = re.compile(r"[.,;:!?。、]")
_WORD = re.compile(r"\w+(?:['\u2019-]\w+)*")
_MAX_WORDS = 4
_MIN_SHARE = 0.6
"""Of the times that a phrase is said, at least this share must be during the step."""
_WORD_BONUS = 0.3
"""How much each further word adds to a score, so that "slice the tomato" beats "tomato"."""

# scikit-learn's list of stop words has verbs of manual work, and lacks the fillers of speech.
_WORK_WORDS = {"back", "bottom", "empty", "fill", "front", "move", "put", "side", "take", "top"}
_FILLERS = {"going", "gonna", "i'm", "it's", "just", "let's", "ok", "okay", "uh", "um", "we're"}


def with_suggestions(procedure: Procedure, videos: Sequence[Video]) -> Procedure:
    """Add a suggestion to each unnamed step for which the subtitles have one."""
    narrated = [
        (video.narration, timeline)
        for video, timeline in zip(videos, procedure.timelines, strict=True)
        if video.narration
    ]
    if not narrated:
        return procedure
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    stop_words = (ENGLISH_STOP_WORDS - _WORK_WORDS) | _FILLERS
    said: Counter[str] = Counter()
    said_during: dict[int | None, Counter[str]] = defaultdict(Counter)
    said_in_videos: dict[tuple[int | None, str], set[str]] = defaultdict(set)
    for captions, timeline in narrated:
        for caption in captions:
            during = _step_during(caption, timeline)
            for phrase in _phrases(caption.text, stop_words):
                said[phrase] += 1
                said_during[during][phrase] += 1
                said_in_videos[during, phrase].add(timeline.name)

    min_videos = min(2, len(narrated))
    steps = list(procedure.steps)
    for index, step in enumerate(steps):
        scores = {}
        for phrase, count in said_during[index].items():
            share = count / said[phrase]
            video_count = len(said_in_videos[index, phrase])
            if share >= _MIN_SHARE and video_count >= min_videos:
                words = [word for word in phrase.split() if word not in stop_words]
                scores[phrase] = video_count * share * (1 + _WORD_BONUS * (len(words) - 1))
        if scores and is_placeholder(step.name):
            steps[index] = replace(step, suggested_name=max(scores, key=scores.__getitem__))
    return replace(procedure, steps=tuple(steps))


def _step_during(caption: Caption, timeline: Timeline) -> int | None:
    middle = (caption.start + caption.end) / 2
    return next((span.step for span in timeline.spans if span.start <= middle < span.end), None)


def _phrases(text: str, stop_words: frozenset[str]) -> Iterator[str]:
    """Runs of a few words within a clause that neither start nor end with a stop word."""
    for clause in _CLAUSE_END.split(text.lower().replace("\u2019", "'")):
        words = _WORD.findall(clause)
        for first in range(len(words)):
            for last in range(first, min(first + _MAX_WORDS, len(words))):
                if words[first] not in stop_words and words[last] not in stop_words:
                    yield " ".join(words[first : last + 1])
