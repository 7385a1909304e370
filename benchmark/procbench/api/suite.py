"""What a suite needs, for commands that prepare its data."""

from procbench.planning.request import Request
from procbench.planning.suites import read_suite


def suite_tasks(suite: str) -> list[tuple[str, tuple[str, ...]]]:
    """List the data that a suite runs on, without reading any of it.

    Args:
        suite: A suite's name, or the path of its file.

    Returns:
        Each distinct pair of a dataset's name, in lower case, and the tasks that a run names. No
        tasks stands for all.

    Raises:
        InputError: There is no such suite, or it is malformed.

    Example:
        >>> procbench.suite_tasks("standard")[1]
        ('50salads', ('split_1', 'split_2', 'split_3'))
    """
    pairs = []
    for request in read_suite(suite, Request()):
        tasks = request.tasks
        if isinstance(tasks, str):
            tasks = tuple(name.strip() for name in tasks.split(","))
        pairs.append((str(request.dataset).lower(), tasks))
    return list(dict.fromkeys(pairs))
