"""Tells which recordings a file under --labels is for."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from procbench import InputError, Video, io
from procbench_discover.spreadsheets import original_name, without_quote
from procbench_leaderboard.text import first_few


def match_videos(
    path: Path, folder: Path, videos: Sequence[Video], options: Mapping[str, Any]
) -> tuple[dict[str, Video], dict[str, str]]:
    """The recordings that a file in `folder` labels, by its names for them.

    Also, by its other names, those that the missing recordings would have.
    """
    by_name = {video.name: video for video in videos}
    people = {name.partition("/")[0] for name in by_name if "/" in name}
    takes = {name.rpartition("/")[2] for name in by_name}
    # The reader would cut bob/take.mp4 down to take, if it knew of no bob/take.
    possible = {*by_name, *(f"{person}/{take}" for person in people for take in takes)}
    stated = io.LabelOptions.parse(options, kind="label option")
    names = [without_quote(each.video or "") for each in io.read_label_file(path, stated, possible)]

    own_name = unicodedata.normalize("NFC", path.relative_to(folder).with_suffix("").as_posix())
    *own_folders, stem = [unicodedata.normalize("NFC", folder.name), *own_name.split("/")]
    matches = {}
    unknown = {}
    for name in names:
        # One person's labels are never another's, however alike their takes are named.
        named = [part for part in name.split("/")[:-1] if part in people]
        owners = named or [part for part in own_folders if part in people]
        candidates = [video for video in by_name if not owners or video.split("/")[0] in owners]
        match = None
        if len(names) == 1 and (name not in by_name or name == stem):
            match = _match_name(own_name, candidates, path)
        match = match or _match_name(name, candidates, path)
        if match is None and name != stem:
            match = _match_name(original_name(name, takes.difference(names)), candidates, path)
        if match is not None:
            matches[name] = by_name[match]
        elif owners and not named:
            unknown[name] = f"{owners[-1]}/{name}"
        else:
            unknown[name] = name
    return matches, unknown


def _match_name(name: str, videos: Collection[str], path: Path) -> str | None:
    """A label's name may have more or fewer folders than the recording's."""
    with_fewer_folders = [video for video in videos if f"/{name}".endswith(f"/{video}")]
    if with_fewer_folders:
        return max(with_fewer_folders, key=len)
    with_more_folders = [video for video in videos if video.endswith(f"/{name}")]
    if len(with_more_folders) > 1:
        raise InputError(
            f"{path} may be for any of {first_few(with_more_folders)}. "
            "Put it into a subfolder that is named as the recording's is."
        )
    return next(iter(with_more_folders), None)
