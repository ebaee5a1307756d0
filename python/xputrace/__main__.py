"""`python -m xputrace` is the command."""

import os
import signal
import sys

from ._trace import COMMAND


def main() -> None:
    # Python ignores these two, and the traced program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(COMMAND, ["xputrace", *sys.argv[1:]])


if __name__ == "__main__":
    main()
