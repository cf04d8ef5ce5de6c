"""The `flopsheet` command."""

import signal
import sys

from ._native import command


def main() -> int:
    # Python would hold Ctrl-C back until the answer is done.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["flopsheet", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
