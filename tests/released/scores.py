"""Each method's scores on the first task of `demo`. As a program, it rewrites the named lines."""

import json
import sys
from pathlib import Path

import procbench

FILE = Path(__file__).with_name("scores.json")
# Over a full training, hvq's choices of codes grow a CPU's rounding into other scores.
PARAMS = {"hvq": {"epochs": 1}}


def read():
    return json.loads(FILE.read_text())


def measure(name):
    spec = procbench.find(procbench.MethodSpec, name)
    # As an object, it runs in this process, which imports torch only once.
    method = procbench.load_target(spec.target)(**PARAMS.get(name, {}))
    folds = 1 if spec.track == "completion" else None
    outcome = procbench.run(method, "demo", tasks="brew_coffee", folds=folds, device="cpu")
    assert outcome.failed == []
    return outcome.results[0].metrics


def rewrite(names):
    pinned = read()
    for name in names:
        pinned[name] = {metric: round(value, 4) for metric, value in measure(name).items()}
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in pinned.items()]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    rewrite(sys.argv[1:])
