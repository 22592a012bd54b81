"""usage: stopwatch.py FILE COMMAND...

Runs COMMAND, and writes its wall seconds, CPU seconds and peak resident kilobytes to FILE. This is
a process of its own because Linux counts the memory of whatever starts a program into that
program's peak.
"""

import os
import sys
import time

if __name__ == "__main__":
    began = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
    wall, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    with open(sys.argv[1], "w") as file:
        print(wall, cpu, usage.ru_maxrss, file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
