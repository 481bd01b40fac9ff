"""Starts a simulated board in MicroPython's unix port, whose heap, framebuf and import are real."""

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sidelight_sim.standins import core
else:
    import core

_unix: "Any" = sys
_vfs = __import__("vfs")
_host_files = _vfs.VfsPosix()
_gc = __import__("gc")
_mem_info = __import__("micropython").mem_info
_time = __import__("time")
_since = _busy_since = 0


class Port:
    """Also the file system that `import` and `open` see."""

    source, sink = sys.stdin.buffer, sys.stdout.buffer

    def pause(self) -> int:
        """Microseconds of work. Processor time leaves out waits to be run, but counts whole ms."""
        passed = max(0, _time.ticks_us() - _since)
        return int(passed if passed < 200 else min(passed, (_time.clock() - _busy_since) * 1e6))

    def resume(self, *_: object) -> None:
        global _since, _busy_since
        _busy_since, _since = _time.clock(), _time.ticks_us()

    flush = mount = resume  # for which there is nothing to do

    def report_heap(self) -> None:
        core.call(0, "heap_report", (), {})
        _mem_info()  # straight into the pipe
        self.resume()

    def write_traceback(self, error: BaseException) -> None:
        _unix.print_exception(error, self.sink)

    def stat(self, path: str) -> "Any":
        return core.board.stat(path)

    def open(self, path: str, mode: str) -> "Any":
        return _host_files.open(core.board.locate(path).decode(), mode)


def _board_gc() -> "Any":
    gc: Any = core.Proxy()
    gc.collect, gc.threshold, gc.mem_alloc = _gc.collect, _gc.threshold, _gc.mem_alloc
    gc.mem_free = lambda: _gc.mem_free() + core.board.idf_largest()
    return gc


def main() -> None:
    core.port = Port()
    _vfs.umount("/")
    _vfs.mount(core.port, "/")
    sys.path[:] = ["", "/lib", "/.rom"]
    sys.modules.update(core.built_in_modules(sys.path, sys.modules))
    _unix.modules["gc"] = _board_gc()
    setattr(builtins, "print", core.board_print)  # noqa: B010
    names = {"__name__": "__main__"}
    core.boot(names)
    __import__("repl").Repl(core, names).run()
