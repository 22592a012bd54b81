"""The progress line, on a terminal and in a log."""

import contextlib
import os
import pty
import re

from jobs import ENDLESS, STOPPED, start

LINE = r"0% of 1,000,000,000,000 permutations, [\d.e+]+ a second, [\d.]+ (h|min) left"


def test_a_terminal_gets_one_line_that_is_rewritten_and_then_cleared(tmp_path):
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    shown = bytearray()

    def read_screen():
        with contextlib.suppress(BlockingIOError):
            shown.extend(os.read(screen, 1 << 16))
        return shown.decode()

    with start(*ENDLESS, "--out", tmp_path, stderr=terminal) as job:
        job.wait_for(lambda: read_screen().count("left") >= 2)
        job.process.terminate()
        assert job.status() == STOPPED
        job.wait_for(lambda: "to resume" in read_screen())
    os.close(screen)
    os.close(terminal)
    assert re.search(rf"\n(\r{LINE}\033\[K){{2,}}\r\033\[Kstopped on a signal", shown.decode())


def test_a_log_gets_plain_lines_unless_the_run_is_quiet(tmp_path):
    with (
        start(*ENDLESS, "--out", tmp_path / "quiet", "--quiet") as quiet,
        start(*ENDLESS, "--out", tmp_path / "usual") as usual,
    ):
        usual.wait_for(lambda: re.search(f"^{LINE}$", usual.said, re.MULTILINE))
        assert not set(usual.log.read_bytes()) & set(b"\r\033")
        quiet.process.terminate()
        assert quiet.status() == STOPPED
        assert quiet.said.startswith("stopped on a signal")
