"""Starts the `procbench` process. It imports little, so that it soon takes charge of Ctrl-C."""

import signal
import sys

STOPPED = 130


def main() -> None:
    """Run the command line. Ctrl-C ends it without a traceback, whatever it was doing."""
    interrupted = False

    def interrupt(signal_number: int, frame: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    # A shell starts background jobs with SIGINT ignored, and they must stay so.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        _run_command()
    except BaseException:
        # Not only KeyboardInterrupt: a library whose import is cut short raises other errors.
        if interrupted:
            sys.exit(STOPPED)
        raise
    finally:
        # All that is left is Python's own clean-up, which would print the KeyboardInterrupt.
        if signal.getsignal(signal.SIGINT) is interrupt:
            signal.signal(signal.SIGINT, signal.SIG_DFL)


def _run_command() -> None:
    from procbench.cli import main as cli
    from procbench.cli import streams

    streams.escape_unprintable()
    if "--json" in sys.argv:
        with streams.reserved_stdout():
            cli.main()
    else:
        cli.main()


if __name__ == "__main__":
    main()
