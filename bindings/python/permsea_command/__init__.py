"""Starts the `permsea` program. It is apart from the package, whose imports take half a second."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "permsea"), ["permsea", *sys.argv[1:]])
