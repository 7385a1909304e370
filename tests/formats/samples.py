"""Writers of every supported form, for the property tests and as the fuzzer's starting points.

Spans are (name, start, end) in hundredths of a second, which are also frames at 100 a second.
"""

import csv
import io
import json
from xml.sax.saxutils import escape, quoteattr

FRAMES = {"frame_rate": 100}
FROM_ONE = {**FRAMES, "first_frame": 1}


def table(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def clock(time):
    return f"{time // 360000:02}:{time // 6000 % 60:02}:{time % 6000 / 100:06.3f}"


def comma(time):
    return f"{time / 100:.2f}".replace(".", ",")


def headed(header, row, delimiter=",", **dialect):
    head = [header.split(",")] if header else []
    return lambda spans: table([*head, *(row(*span) for span in spans)], delimiter, **dialect)


def lined(line):
    return lambda spans: "".join(line(*span) + "\n" for span in spans)


def boris_events(spans):
    rows = [["Observation id", "o1"], ["Time offset (s)", "0.0"], []]
    rows.append(["Time", "Media file path", "FPS", "Subject", "Behavior", "Comment", "Status"])
    for name, start, end in spans:
        rows.append([start / 100, "C:\\clips\\v.mp4", 25, "P1", name, "", "START"])
        rows.append([end / 100, "C:\\clips\\v.mp4", 25, "P1", name, "", "STOP"])
    return table(rows)


def eaf(spans, tier="what"):
    times = [time for _, start, end in spans for time in (start, end)]
    slots = [f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{t * 10}"/>' for n, t in enumerate(times)]
    annotations = [
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" TIME_SLOT_REF1="t{2 * n}" '
        f'TIME_SLOT_REF2="t{2 * n + 1}"><ANNOTATION_VALUE>{escape(name)}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
        for n, (name, _, _) in enumerate(spans)
    ]
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT>\n'
        '<HEADER TIME_UNITS="milliseconds"><MEDIA_DESCRIPTOR MEDIA_URL="file:///a/v.mp4"/></HEADER>'
        f'\n<TIME_ORDER>{"".join(slots)}</TIME_ORDER>\n<TIER TIER_ID="default"/>\n'
        f'<TIER TIER_ID="{tier}">{"".join(annotations)}</TIER>\n</ANNOTATION_DOCUMENT>\n'
    )


def cvat(spans):
    tracks = [
        f'<track label={quoteattr(name)}><box frame="{start}" outside="0"/>'
        f'<box frame="{end}" outside="1"/></track>'
        for name, start, end in spans
    ]
    return f"<annotations>{''.join(tracks)}</annotations>"


def breakfast(spans):
    labels = [
        f'<MotionLabel name={quoteattr(name)} startPoint="{start + 1}" endPoint="{end}"/>'
        for name, start, end in spans
    ]
    return f"<data><MotionLabeling>{''.join(labels)}</MotionLabeling></data>"


def label_studio(value):
    def write(spans):
        result = [{"from_name": "label", "value": value(*span)} for span in spans]
        task = {"data": {"video": "/data/upload/1/0a1b2c3d-v.mp4"}}
        return json.dumps([task | {"annotations": [{"result": result}]}])

    return write


def label_studio_min(spans):
    regions = [{"start": a / 100, "end": b / 100, "labels": [name]} for name, a, b in spans]
    return json.dumps([{"audio": "/v.wav", "annotator": 1, "annotation_id": 4, "label": regions}])


def database(key):
    def write(spans):
        found = [{"id": "7", "segment": [a / 100, b / 100], "label": name} for name, a, b in spans]
        return json.dumps({"version": "1", "database": {"v": {"duration": 9.5, key: found}}})

    return write


def via_table(spans):
    header = "metadata_id,file_list,temporal_segment_start,temporal_segment_end,metadata"
    rows = [["1_a", '["v.mp4"]', a / 100, b / 100, json.dumps({"A": n})] for n, a, b in spans]
    return f"# Exported\n# CSV_HEADER = {header}\n{table(rows)}"


def via_project(spans):
    items = [{"vid": "1", "z": [a / 100, b / 100], "av": {"1": name}} for name, a, b in spans]
    project = {"file": {"1": {"fname": "v.mp4"}}, "view": {"1": {"fid_list": ["1"]}}}
    project["attribute"] = {"1": {"aname": "Activity", "options": {}}}
    return json.dumps(project | {"metadata": dict(enumerate(items))})


def via_metadata(spans):
    names = {name: str(number) for number, (name, _, _) in enumerate(spans)}
    attribute = {"aname": "Activity", "options": {key: name for name, key in names.items()}}
    head = [
        '# - metadata of {""1"":""3""} means option "3", as in [1.349,2.741',
        f"# ATTRIBUTE = {json.dumps({'1': attribute})}",
        "# CSV_HEADER = metadata_id,file_list,temporal_coordinates,spatial_coordinates,metadata",
    ]
    rows = [["1_a", '["v.mp4"]', [0.5], [2, 1, 1, 5, 5], "{}"]]
    for name, a, b in spans:
        rows.append(["1_b", '["v.mp4"]', [a / 100, b / 100], [], json.dumps({"1": names[name]})])
    return "\n".join([*head, table(rows)])


def label_studio_table(spans):
    header = ["annotation_id", "annotator", "audio", "label", "lead_time"]
    regions = json.dumps(json.loads(label_studio_min(spans))[0]["label"])
    return table([header, [4, 1, "/data/local-files/?d=v.wav", regions, 12.5]])


def label_studio_storage(spans):
    result = [{"value": region} for region in json.loads(label_studio_min(spans))[0]["label"]]
    return json.dumps({"result": result, "task": {"data": {"video": "s3://clips/v.mp4"}}})


def captions(spans):
    times = [[a / 100, b / 100] for _, a, b in spans]
    return json.dumps({"v": {"timestamps": times, "sentences": [name for name, _, _ in spans]}})


def video_list(spans):
    found = [{"id": 3, "start": a / 100, "end": b / 100, "labels": [n]} for n, a, b in spans]
    videos = [{"video_uid": "w", "segments": found[:1]}, {"video_uid": "v", "segments": found}]
    return json.dumps({"videos": videos})


def records(spans):
    return json.dumps([{"start": a / 100, "end": b / 100, "label": name} for name, a, b in spans])


def plain(name, start, end):
    return name, start / 100, end / 100


def name_last(name, start, end):
    return start / 100, end / 100, name


# For each form: the file's name, its writer, and the options that it needs.
SPAN_FORMS = {
    "plain": ("v.csv", headed("", plain), {}),
    "header": ("v.csv", headed("step,start,end", plain), {}),
    "quoted": ("v.csv", headed("Label,Start (s),End (s)", plain, quoting=csv.QUOTE_ALL), {}),
    "semicolons": (
        "v.csv",
        headed("Schritt,Anfang,Ende", lambda n, a, b: (n, comma(a), comma(b)), ";"),
        {},
    ),
    "clock": ("v.tsv", headed("", lambda n, a, b: (n, clock(a), clock(b)), "\t"), {}),
    "audacity": ("v.txt", headed("", name_last, "\t"), {}),
    "spaces": ("v.txt", lined(lambda n, a, b: f"{a / 100} {b / 100} {n}"), {}),
    "milliseconds": (
        "v.csv",
        headed("startMs,endMs,action", lambda n, a, b: (a * 10, b * 10, n)),
        {},
    ),
    "stated milliseconds": (
        "v.csv",
        headed("", lambda n, a, b: (n, a * 10, b * 10)),
        {"unit": "milliseconds"},
    ),
    "duration": (
        "v.csv",
        headed("onset,duration,trial", lambda n, a, b: (a / 100, (b - a) / 100, n)),
        {},
    ),
    "frames": (
        "v.csv",
        headed("label,frame_start,frame_end", lambda n, a, b: (n, a + 1, b)),
        FROM_ONE,
    ),
    "frames from 0": (
        "v.txt",
        headed("", lambda n, a, b: (a, b, n, 3)),
        {**FRAMES, "unit": "frames", "first_frame": 0, "end_frame": "exclusive"},
    ),
    "frame counts": (
        "v.csv",
        headed("step,first_frame,length", lambda n, a, b: (n, a + 1, b - a)),
        FROM_ONE,
    ),
    "ranges": ("v.txt", lined(lambda n, a, b: f"{a + 1}-{b} {n}"), {**FROM_ONE, "unit": "frames"}),
    "clock ranges": ("v.txt", lined(lambda n, a, b: f"{clock(a)} - {clock(b)} {n}"), {}),
    "gtea": ("v.txt", lined(lambda n, a, b: f"<{n}><> ({a + 1}-{b}) [1]"), FROM_ONE),
    "all videos": (
        "steps.csv",
        headed("video,step,start,end", lambda *span: ("v.mp4", *plain(*span))),
        {},
    ),
    "named columns": (
        "v.csv",
        headed("a,b,c,d", lambda *span: ("x", *name_last(*span))),
        {"columns": "step=d,start=b,end=3"},
    ),
    "elan export": (
        "v.txt",
        headed("", lambda n, a, b: ("what", "", a * 10, b * 10, (b - a) * 10, n), "\t"),
        {},
    ),
    "elan export, two forms": (
        "v.txt",
        headed(
            "",
            lambda n, a, b: ("t", *(x for t in (a, b, b - a) for x in (clock(t), t / 100)), n),
            "\t",
        ),
        {},
    ),
    "elan export, no duration": (
        "v.txt",
        headed("", lambda n, a, b: ("t", "", clock(a), a / 100, clock(b), b / 100, n), "\t"),
        {},
    ),
    "elan export, no tier": (
        "v.txt",
        headed("", lambda n, a, b: (clock(a), clock(b), clock(b - a), n), "\t"),
        {},
    ),
    "elan export, with files": (
        "all.txt",
        headed("", lambda n, a, b: ("t", "", a * 10, b * 10, (b - a) * 10, n, "v.eaf"), "\t"),
        {},
    ),
    "pandas without headings": ("v.csv", headed("0,1,2", plain), {}),
    "boris": (
        "v.tsv",
        headed(
            "Observation id,Time offset (s),Media duration (s),Subject,Behavior,Start (s),Stop (s)",
            lambda *span: ("o1", 0, 99.5, "P1", *plain(*span)),
            "\t",
        ),
        {},
    ),
    "boris events": ("export.csv", boris_events, {}),
    "via table": ("export.csv", via_table, {}),
    "via metadata": ("export.csv", via_metadata, {}),
    "via project": ("project.json", via_project, {}),
    "eaf": ("session.eaf", eaf, {}),
    "cvat": ("v.xml", cvat, FRAMES),
    "breakfast": ("v.xml", breakfast, FRAMES),
    "label studio": (
        "export.json",
        label_studio(lambda n, a, b: {"start": a / 100, "end": b / 100, "labels": [n]}),
        {},
    ),
    "label studio timeline": (
        "export.json",
        label_studio(
            lambda n, a, b: {"ranges": [{"start": a + 1, "end": b}], "timelinelabels": [n]}
        ),
        FRAMES,
    ),
    "label studio min": ("export.json", label_studio_min, {}),
    "label studio table": ("export.csv", label_studio_table, {}),
    "label studio storage": ("4.json", label_studio_storage, {}),
    "activitynet captions": ("all.json", captions, {}),
    "list of videos": ("all.json", video_list, {}),
    "activitynet": ("all.json", database("annotations"), {}),
    "coin": ("all.json", database("annotation"), {}),
    "records": ("v.json", records, {}),
}


def numbered(header, row, delimiter=",", **dialect):
    return lambda names: headed(header, row, delimiter, **dialect)(enumerate(names))


# For each form: the file's name, and its writer of one name a row.
ROW_FORMS = {
    "lines": ("v.txt", lambda names: "".join(f"{name}\n" for name in names)),
    "one column": ("v.csv", numbered("label", lambda _, name: [name])),
    "pandas": ("v.csv", numbered(",label", lambda n, name: (n, name))),
    "pandas series": ("v.csv", numbered(",0", lambda n, name: (n, name))),
    "r csv": ("v.csv", numbered(",x", lambda n, name: (n + 1, name), quoting=csv.QUOTE_ALL)),
    "r table": ("v.txt", numbered("x", lambda n, name: (n + 1, name), " ", quoting=csv.QUOTE_ALL)),
    "spaces": ("v.txt", lambda names: "".join(f"{n} {name}\n" for n, name in enumerate(names))),
    "cholec80": ("v.txt", numbered("Frame,Phase", lambda n, name: (25 * n, name), "\t")),
    "times": ("v.csv", numbered("time,step", lambda n, name: (f"{n / 30:.3f}", name), ";")),
    "scores": ("v.csv", numbered("frame,label,score", lambda n, name: (n, name, 0.5))),
    "all videos": ("all.csv", numbered("video,frame,label", lambda n, name: ("v", n, name))),
    "json": ("v.json", json.dumps),
    "json of all videos": ("all.json", lambda names: json.dumps({"w": ["a"], "v": names})),
}


def feature_table(header, front, delimiter=",", **dialect):
    def write(values):
        head = [] if header is None else [header(range(len(values[0])))]
        rows = [[*front(n), *row] for n, row in enumerate(values)]
        return table([*head, *rows], delimiter, **dialect)

    return write


def named(columns):
    return [f"x{column}" for column in columns]


FEATURE_FORMS = {
    "spaces": feature_table(None, lambda n: [], " "),
    "commas": feature_table(None, lambda n: []),
    "pandas": feature_table(lambda columns: ["", *columns], lambda n: [n]),
    "pandas without index": feature_table(list, lambda n: []),
    "pandas with tabs": feature_table(list, lambda n: [], "\t"),
    "pandas twice": feature_table(lambda c: ["", "Unnamed: 0", *named(c)], lambda n: [n, n]),
    "r": feature_table(named, lambda n: [str(n + 1)], " ", quoting=csv.QUOTE_NONNUMERIC),
    "pandas with frames": feature_table(lambda columns: ["frame", *columns], lambda n: [n]),
    "dates and labels": feature_table(
        lambda columns: ["video", "timestamp", "label", *named(columns)],
        lambda n: ["v.mp4", f"2024-01-02 10:00:0{n}", n // 2],
    ),
    "openface": feature_table(lambda c: ["frame", " timestamp", *named(c)], lambda n: [n, n / 25]),
}


def subrip(spans):
    cues = [
        f"{n}\n{clock(a)} --> {clock(b)}".replace(".", ",") for n, (_, a, b) in enumerate(spans)
    ]
    return "".join(f"{cue}\n{span[0]}\n\n" for cue, span in zip(cues, spans, strict=True))


def whisper_json(spans):
    segments = [{"start": a / 100, "end": b / 100, "text": f" {n}"} for n, a, b in spans]
    return json.dumps({"text": "", "segments": segments})


def whisper_cpp(spans):
    found = [{"timestamps": {"from": clock(a), "to": clock(b)}, "text": n} for n, a, b in spans]
    return json.dumps({"transcription": found})


SUBTITLE_FORMS = {
    "v.srt": subrip,
    "v.vtt": lambda spans: (
        "WEBVTT\n\n"
        + "".join(f"{clock(a)} --> {clock(b)} align:start\n{escape(n)}\n\n" for n, a, b in spans)
    ),
    "v.tsv": lambda spans: (
        "start\tend\ttext\n" + "".join(f"{a * 10}\t{b * 10}\t{n}\n" for n, a, b in spans)
    ),
    "v.json": whisper_json,
    "cpp.json": whisper_cpp,
    "transformers.json": lambda spans: json.dumps(
        {"chunks": [{"timestamp": [a / 100, b / 100], "text": n} for n, a, b in spans]}
    ),
}
