"""Finds "verb object" pairs in English captions, from function words and word order alone.

The authors use a dependency parser. This needs no model and no list of verbs: a verb is a content
word that opens a clause or stands before a determiner, and its object ends the next noun phrase.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from procbench import Caption


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DETERMINERS = _words(
    "a an the this these those some any each every all both another my your our his her its their"
    " one two three four five six seven eight nine ten few several more"
)
_PARTICLES = _words("up down off out on in back away over apart")
# A verb may follow these.
_OPENERS = _words(
    "i you we they to and or but so then now next first finally also just simply please gonna"
    " will shall should can could must may might would let's lets let am is are was were be been"
    " do does don't not never always when while once before after if okay ok well again go going"
    " want need have has had got try gently slowly carefully quickly firmly lightly really"
)
_OTHER_FUNCTION_WORDS = _words(
    "of at by for from with without into onto under through around about as like than until"
    " between inside outside across along against it them him me us he she that there here what"
    " which who how why where because very too no yes yeah um uh oh"
)
_NEVER_CONTENT = _DETERMINERS | _PARTICLES | _OTHER_FUNCTION_WORDS
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*|[.,;:!?]")
_MARKUP = re.compile(r"\[[^\]]*\]|<[^>]*>")


def verb_objects(narration: Sequence[Caption]) -> list[Caption]:
    """One parsed caption for each pair, timed by the caption that holds its verb."""
    plain = [caption for caption in narration if not caption.parsed]
    tokens = [caption for caption in narration if caption.parsed]
    tokens += _pairs(sorted(plain, key=lambda caption: caption.start))
    return sorted(tokens, key=lambda token: token.start)


def _pairs(captions: Sequence[Caption]) -> Iterator[Caption]:
    words, caption_of_word = _tokenise(captions)
    words += [".", "."]  # So that looking ahead, or back from the first word, finds a full stop.
    position = 0
    while position < len(caption_of_word):
        end = _object_end(words, position)
        if end is None:
            position += 1
        else:
            text = f"{_stem(words[position])} {_stem(words[end - 1])}"
            yield replace(caption_of_word[position], text=text, parsed=True)
            position = end


def _tokenise(captions: Sequence[Caption]) -> tuple[list[str], list[Caption]]:
    """The words and punctuation of all captions, and the caption that each comes from."""
    words: list[str] = []
    caption_of_word: list[Caption] = []
    for caption in captions:
        text = _MARKUP.sub(" ", caption.text).lower().replace("\u2019", "'")
        # A caption starts a new clause, unless a determiner stands on either side of the break.
        first_word = text.strip().partition(" ")[0]
        if words and words[-1] not in _DETERMINERS and first_word not in _DETERMINERS:
            text = f". {text}"
        found = _WORD.findall(text)
        words += found
        caption_of_word += [caption] * len(found)
    return words, caption_of_word


def _object_end(words: list[str], verb: int) -> int | None:
    """Where the direct object ends, if the word at `verb` is a verb that has one."""
    previous = words[verb - 1]
    if not _is_content(words[verb]) or previous in _DETERMINERS:
        return None

    start = verb + 1
    if words[start] in _PARTICLES:
        start += 1
    has_determiner = False
    while words[start] in _DETERMINERS or words[start].isdigit():
        has_determiner = True
        start += 1
        if words[start] == "of":
            start += 1
    if not has_determiner and not _opens_clause(previous):
        return None
    if not _is_content(words[start]):
        return None

    end = start + 1
    # In captions without punctuation, a word before a determiner is already the next verb.
    while _is_content(words[end]) and words[end + 1] not in _DETERMINERS:
        end += 1
    return end


def _opens_clause(word: str) -> bool:
    is_punctuation = not word[0].isalnum()
    return is_punctuation or word in _OPENERS or word.endswith(("'ll", "'re", "'m", "'ve"))


def _is_content(word: str) -> bool:
    return "'" not in word and not _opens_clause(word) and word not in _NEVER_CONTENT


def _stem(word: str) -> str:
    """Gives regular inflections one spelling, which needn't be a word: slices, slicing -> slic."""
    word = re.sub(r"(?<=..)ie[sd]$", "y", word)  # berries -> berry
    word = re.sub(r"(?<=..[^su])s$", "", word)  # nuts -> nut
    word = re.sub(r"^(.*[aeiouy].*?)(?:ing|(?<!e)ed)$", r"\1", word)  # chopped -> chopp
    word = re.sub(r"(?<=..)e$", "", word)  # slice -> slic
    return re.sub(r"(?<=..)(.)\1$", r"\1", word)  # chopp -> chop
