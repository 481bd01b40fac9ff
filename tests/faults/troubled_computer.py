"""The command line on a computer whose clock, disk and file watcher can be made to fail.

    python troubled_computer.py TROUBLES run …

TROUBLES is a file of three numbers, which the test changes while this runs.
"""

import errno
import mmap
import os
import struct
import sys
import time

LAYOUT = struct.Struct("dii")  # seconds added to the clock, errno of writes, whether watching fails
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT


def main():
    import watchfiles._rust_notify

    with open(sys.argv.pop(1), "rb") as file:  # noqa: PTH123
        troubles = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    true_time, true_watcher = time.time, watchfiles._rust_notify.RustNotify

    def disk(event, arguments):
        opens = event == "open" and not isinstance(arguments[0], int) and arguments[2] & _WRITING
        if opens or event in ("os.mkdir", "os.rename", "os.remove", "sqlite3.connect"):
            failure = LAYOUT.unpack(troubles)[1]
            if failure and str(arguments[0]).startswith(os.environ["SIDELIGHT_HOME"]):
                raise OSError(failure, os.strerror(failure))

    def watcher(*arguments):
        if LAYOUT.unpack(troubles)[2]:
            raise OSError(errno.ENOSPC, "OS file watch limit reached")
        return true_watcher(*arguments)

    time.time = lambda: true_time() + LAYOUT.unpack(troubles)[0]
    watchfiles._rust_notify.RustNotify = watcher
    sys.addaudithook(disk)

    from sidelight.cli import main as sidelight

    sidelight()


if __name__ == "__main__":
    main()
