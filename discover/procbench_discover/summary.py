"""What the commands print: the steps, and where recordings depart from them."""

from procbench_discover.clock import format_clock, format_duration
from procbench_discover.deviations import KIND_WORDS
from procbench_discover.document import Entry
from procbench_discover.files import PAGE_FILE, Output
from procbench_leaderboard.text import counted


def format_summary(output: Output) -> str:
    document = output.document
    if document["applied_from"] is None:
        lines = _step_lines(document)
        videos = [
            video for video in document["videos"] if video["deviations"] or video["other_job"]
        ]
    else:
        lines = [f"{document['name']}, checked against {document['applied_from']}"]
        videos = document["videos"]
    if videos:
        lines.append("")
    for video in videos:
        lines += _video_lines(video, document)
    lines.append("")
    lines += [f"Note: {note}" for note in document["notes"]]
    lines.append(f"Open {output.folder / PAGE_FILE}")
    return "\n".join(lines)


def _step_lines(document: Entry) -> list[str]:
    stages = []
    for stage in document["stages"]:
        numbers = ", ".join(map(str, stage))
        stages.append(f"({numbers} in any order)" if len(stage) > 1 else numbers)
    lines = [f"{document['name']}: {' > '.join(stages) or 'no steps found'}"]

    videos = [video for video in document["videos"] if not video["other_job"]]
    width = max((len(step["name"]) for step in document["steps"]), default=0)
    for step in document["steps"]:
        facts = [f"in {step['videos']} of {counted(len(videos), 'video')}"]
        if step["visit_seconds"] is not None:
            facts.append(f"median visit {_with_range(step['visit_seconds'])}")
        if step["optional"]:
            facts.append("optional")
        if step["suggested_name"]:
            facts.append(f'suggested name "{step["suggested_name"]}"')
        lines.append(f"{step['step']:4}  {step['name']:{width}}  {', '.join(facts)}")
    cycles = document["cycle_seconds"]
    if cycles is not None:
        lines.append(f"{counted(cycles['count'], 'cycle')}, median {_with_range(cycles)}")
    return lines


def _video_lines(video: Entry, document: Entry) -> list[str]:
    if video["other_job"]:
        return [
            f"{video['name']}: doesn't look like this job (typicality {video['typicality']:.2f})"
        ]
    has_cycles = len(video["cycles"]) > 1
    title = video["name"]
    if has_cycles:
        title += f" ({len(video['cycles'])} cycles)"
    if not video["deviations"]:
        return [f"{title}: as usual"]
    lines = [f"{title}:"]
    for deviation in video["deviations"]:
        step = document["steps"][deviation["step"] - 1]
        name = step["name"]
        if name != f"Step {step['step']}":
            name += f" (step {step['step']})"
        cycle = f" in cycle {deviation['cycle']}" if has_cycles else ""
        lines.append(
            f"{format_clock(deviation['at']):>8}  {name} {KIND_WORDS[deviation['kind']]}{cycle}, "
            f"confidence {deviation['confidence']:.2f}: {deviation['detail']}"
        )
    return lines


def _with_range(durations: Entry) -> str:
    median, low, high = (
        format_duration(durations[key]) for key in ("median", "shortest", "longest")
    )
    return median if low == high else f"{median} ({low} to {high})"
