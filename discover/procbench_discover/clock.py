"""Times as people read them."""


def format_clock(seconds: float) -> str:
    """A place in a recording, such as 0:07 or 1:02:03."""
    # A half is rounded up, as in the page's player.
    minutes, whole_seconds = divmod(int(seconds + 0.5), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}:{minutes:02}:{whole_seconds:02}"
    return f"{minutes}:{whole_seconds:02}"


def format_duration(seconds: float) -> str:
    """A length of time, such as 2.5 s or 1:05."""
    if seconds < 60:
        return f"{round(seconds, 1):g} s"
    return format_clock(seconds)
