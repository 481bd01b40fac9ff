"""What a board does after an exception."""

import gc
import sys
import time

import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sidelight_fw.app import App

_FAILED = 1
_PAUSE_SECONDS = 4
_PAPER_PAUSE_SECONDS = 60  # a fault that repeats must not wear the panel out


def show_and_restart(app: "App | None", error: Exception) -> None:
    if app:
        gc.collect()
        lines = [type(error).__name__, str(error)[:120], "Restarting…"]
        try:
            app.stop()
            app.show_crash(
                {"shape": "notice", "state": _FAILED, "title": "Crashed", "lines": lines}
            )
        except Exception as second:  # the glass itself may be what failed
            sys.print_exception(second)
            app.stop()
    for _ in range(10 * (_PAPER_PAUSE_SECONDS if app and app.paper else _PAUSE_SECONDS)):
        time.sleep_ms(100)
    machine.reset()
