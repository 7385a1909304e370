"""The VGG Image Annotator's temporal segments: its project and its two exports as CSV."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from procbench.errors import InputError
from procbench.io.annotations.annotation import Annotation, Entry, group_entries
from procbench.io.annotations.json_values import expect_form, json_span, json_text
from procbench.io.annotations.options import LabelOptions
from procbench.io.documents import parse_json
from procbench.io.tables import check_table_size, choose_delimiter, split_table

VIA_HEADER = "CSV_HEADER ="
_ATTRIBUTES = ("# ATTRIBUTE =", "# ATTRIBUTES =")


def is_via_project(content: Any) -> bool:
    return isinstance(content, dict) and {"file", "metadata", "attribute"} <= content.keys()


def parse_via_project(project: Any, path: Path, options: LabelOptions) -> list[Annotation]:
    entries: list[Entry] = []
    for item in project["metadata"].values():
        file = project["view"][str(item["vid"])]["fid_list"][0]
        video = project["file"][str(file)]["fname"]
        entries += _entries(video, item["z"], item["av"], project["attribute"], path)
    return _group(entries, path, options)


def parse_via_table(text: str, path: Path, options: LabelOptions) -> list[Annotation]:
    """The cells hold JSON, and comments above them give the header and the attributes."""
    check_table_size(text, ",", path)
    lines = text.split("\n")
    place = next(number for number, line in enumerate(lines) if VIA_HEADER in line.upper())
    delimiter = choose_delimiter(lines[place], len, "\t;,|") or ","
    # The comments have stray quotes. Empty lines in their place keep the lines' numbers.
    (_, head), *rows = split_table("\n" * place + "\n".join(lines[place:]), delimiter, path)
    header = [cell.rpartition("=")[2].strip().lower() for cell in head]
    attributes: Any = {}
    for number, line in enumerate(lines[:place], 1):
        if line.startswith(_ATTRIBUTES):
            content = line.partition("=")[2].strip().rstrip(delimiter)
            attributes = parse_json(content, f"{path}, line {number}")

    entries: list[Entry] = []
    with expect_form(path):
        for number, cells in rows:
            if cells[0].startswith("#"):
                continue
            row, where = dict(zip(header, cells, strict=False)), f"{path}, line {number}"
            if "temporal_coordinates" in header:
                times = parse_json(row["temporal_coordinates"], where)
                if not attributes:
                    raise InputError(f"{path}: its line `# ATTRIBUTE =` is lost. Export it again.")
            else:
                times = [row["temporal_segment_start"], row["temporal_segment_end"]]
            video = parse_json(row["file_list"], where)[0]
            entries += _entries(video, times, parse_json(row["metadata"], where), attributes, path)
    return _group(entries, path, options)


def _entries(video: Any, times: Any, values: Any, attributes: Any, path: Path) -> Iterator[Entry]:
    """A span for each attribute of a segment. A region in one frame has none."""
    if len(times) != 2:
        return
    for key, value in values.items():
        attribute = attributes.get(key, key)
        if not isinstance(attribute, dict):
            attribute = {"aname": attribute}
        name = (attribute.get("options") or {}).get(value, value)
        span = json_span(name, times[0], times[1], path)
        yield Entry(json_text(video), json_text(attribute["aname"]), span)


def _group(entries: list[Entry], path: Path, options: LabelOptions) -> list[Annotation]:
    if not entries:
        raise InputError(f"{path}: this file of VIA has no temporal segment.")
    return group_entries(path, entries, options)
