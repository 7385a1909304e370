"""Methods that misbehave on request. Tests run them as path/to/fakes.py:Class."""

import os
import signal
import time
from pathlib import Path

import numpy as np

import procbench


class Random(procbench.DiscoveryMethod):
    """Logs each call to $FAKE_LOG, and on the task "tea" does what the file $FAKE_FAULT says."""

    stay: int = 1

    def discover(self, task):
        if log := os.environ.get("FAKE_LOG"):
            with Path(log).open("a") as file:
                file.write(f"{task.name} {task.seed} {os.getpid()}\n")
        print("chatter on standard output")
        time.sleep(float(os.environ.get("FAKE_SECONDS", 0)))
        fault = Path(os.environ.get("FAKE_FAULT", "no such file"))
        if task.name == "tea" and fault.exists():
            {
                "raise": lambda: 1 / 0,
                "exit": lambda: os._exit(3),
                "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
                "spin": lambda: sum(range(10**11)),
                "hang": lambda: time.sleep(600),
            }[fault.read_text()]()
        rng = task.rng("labels")
        draws = [rng.integers(task.steps, size=video.rows) for video in task.videos]
        return procbench.Discovery([np.repeat(d, self.stay)[: len(d)] for d in draws])


class First(procbench.CompletionMethod):
    """Spends its budget on the first segments, and reports two epochs."""

    def complete(self, task):
        def answer(spend):
            completions = []
            for summary in task.test:
                segments = np.arange(summary.video.segments)
                free = np.setdiff1d(segments, summary.seen)[: summary.budget * spend]
                chosen = np.union1d(summary.seen, free).astype(int)
                nearest = np.abs(segments[:, None] - chosen).argmin(axis=1)
                completions.append(procbench.Completion(chosen, chosen[nearest]))
            return completions

        task.report(procbench.Epoch("training", 1, 2, 0.5, lambda: answer(0)))
        task.report(procbench.Epoch("training", 2, 2, 0.25, lambda: answer(1)))
        return answer(1)


class Cut(procbench.DiscoveryMethod):
    """Perfect where the second step starts at `cut`."""

    cut: int = 6
    fails_at: int | None = None

    def discover(self, task):
        if self.cut == self.fails_at:
            raise ValueError("diverged")
        return procbench.Discovery([(np.arange(v.rows) >= self.cut) * 1 for v in task.videos])


class Spend(procbench.CompletionMethod):
    budgets: int = 1

    def complete(self, task):
        completions = []
        for summary in task.test:
            segments = np.arange(summary.video.segments)
            free = np.setdiff1d(segments, summary.seen)[: summary.budget * self.budgets]
            kept = np.union1d(summary.seen, free).astype(int)
            nearest = np.abs(segments[:, None] - kept).argmin(axis=1)
            completions.append(procbench.Completion(kept, kept[nearest]))
        return completions
