"""What the headings of a table of labels mean."""

import re
import unicodedata
from functools import lru_cache

from procbench.io.annotations.options import Unit

_STEP = re.compile(
    r"((key|true|predicted|pred|frame) ?)?"
    r"(label|step|action|class|cluster|prediction|pred|activity|name|ground ?truth|gt)s?"
    r"( (id|name|label))?"
)
# The first pattern that fits a heading gives its role. A "description", or failing that a "value",
# is the step only where no column is, and so is a "recording" the video.
_ROLES = {
    "step": _STEP,
    "description": re.compile(
        r"(behaviou?r|narration|annotation|phase|operation|event|gesture|sentence"
        r"|action cls|schritt|etape|paso|etapa|fase)( name| label)?"
    ),
    "value": re.compile(r"(value|category)( name| label)?"),
    "video": re.compile(r"(video|vid|youtube|media|file)( ?(file|id|uid|name|path|list|url))*"),
    "recording": re.compile(r"recording( id| name)?|observation (id|name)"),
    "tier": re.compile(r"tier( id| name)?"),
    "subject": re.compile(r"subject"),
    "status": re.compile(r"status|behaviou?r type"),
    "score": re.compile(r"score|conf|confidence|prob|probability"),
    "shift": re.compile(r"time offset( s)?"),
    "start": re.compile(
        r"(.* )?((t|time|frame)?(start|begin|onset)\w*|from|t0|tmin|xmin|first frame"
        r"|anfang\w*|von|debut|depart|inicio|inizio)( .*)?|in( time| frame)?"
    ),
    "end": re.compile(
        r"(.* )?((t|time|frame)?(end|stop|finish|offset)\w*|to|until|t1|tmax|xmax|last frame"
        r"|bis|fin|fim|fine)( .*)?|out( time| frame)?"
    ),
    "duration": re.compile(r"((step|action|segment) )?(duration|dur|length|dauer|duree)( .*)?"),
    "frame": re.compile(r"frames?( ?(id|idx|index|no|nr|num|number))?"),
    "time": re.compile(r"(time|timestamp|t|seconds?|secs?|ms)( (in )?\w+)?"),
}
_UNITS: dict[Unit, re.Pattern[str]] = {
    "seconds": re.compile(r"\b(s|ss|secs?|seconds?)\b|(start|end)sec"),
    "milliseconds": re.compile(r"\b(ms|msecs?|milli\w*)\b|(start|end|time)ms"),
    "frames": re.compile(r"frame|\b(f|fr|frm|rows?|idx|index|images?)\b"),
}
_OTHER_UNIT = re.compile(
    r"\b(m|mins?|minute\w*|h|hrs?|hours?|[un\u03bc]s|(micro|nano)\w*|samples?|ticks?|pct|percent)\b"
)
# The words that a heading such as "action start time (s)" can have, and still say nothing else.
_PLAIN_WORD = re.compile(
    r"(t|time|frame)?(start|begin|end|stop|finish)(s|ing|ed)?(time|frame|timestamp)?(s|sec|ms)?"
    r"|from|to|until|in|out|first|last|time|timestamp|step|action|segment|hh|mm|ss|s|secs?|seconds?"
    r"|ms|msecs?|milli\w*|frames?"
)
_TRUTH_OR_PREDICTION = re.compile(
    r"((y|model|label|class|step|action|phase) )?"
    r"(y?(preds?|true|hat)|predicted|predictions?|hyp|hypothesis|gt|(ground ?)?truth)"
    r"( (label|class|step|action|phase|cluster|id|idx|index|name|\d+)s?)*"
)


@lru_cache(maxsize=4096)
def heading_words(heading: str) -> str:
    """Such as "start time s" for `startTime (s)`."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:100].replace("%", " percent"))
    letters = unicodedata.normalize("NFKD", parted.lower())
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", unaccented))


def heading_role(heading: str) -> str | None:
    words = heading_words(heading)
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(words)), None)


def heading_unit(heading: str) -> Unit | None:
    words = heading_words(heading)
    return next((unit for unit, pattern in _UNITS.items() if pattern.search(words)), None)


def has_unknown_unit(heading: str) -> bool:
    words = heading_words(heading)
    is_other = _OTHER_UNIT.search(words) is not None or words.endswith("hh mm")
    return is_other and heading_unit(heading) is None


def is_plain_time(heading: str) -> bool:
    """True of `start_ms`, but not of `video_start`, `offset` or `endoscope`."""
    return all(map(_PLAIN_WORD.fullmatch, heading_words(heading).split()))


def names_truth_or_prediction(heading: str) -> bool:
    """True of `y_pred` and `gt_idx`, but not of `pred_score` or `predecessor`."""
    return _TRUTH_OR_PREDICTION.fullmatch(heading_words(heading)) is not None


def is_step_heading(text: str) -> bool:
    return _STEP.fullmatch(heading_words(text)) is not None
