"""Small programs find the simulated board as unkind as a real one, on both interpreters."""

import ast
import re
import time

import pytest

from sidelight.boards.catalogue import any_size_board
from tests.support.simulated import simulated


def printed(root, interpreter, board="cyd", **options):
    """The value that main.py prints last, and the board's problems."""
    with simulated(board, interpreter, root=root, speed=50, expect_problems=True, **options) as b:
        b.wait_until(lambda: b.wire.console.endswith(b">>> ") or not b.chip.powered, "the REPL")
        found = re.search(rb"= (.*)\r\n", b.wire.console)
        return found and ast.literal_eval(found[1].decode()), b.problems


def test_ticks_wrap_soon_after_boot_and_time_is_charged(root_with, interpreter):
    program = """
        import sys, time
        from machine import SPI, Pin

        def took(action, *arguments):
            start = time.ticks_ms()
            action(*arguments)
            return time.ticks_diff(time.ticks_ms(), start)

        first = time.ticks_ms()
        spi = SPI(2, baudrate=1_000_000, sck=Pin(18), mosi=Pin(23), miso=None)
        times = [took(time.sleep, 3), took(spi.write, bytes(12500))]
        times.append(took(sys.stdout.buffer.write, b" " * 1152))
        print("=", (first > time.ticks_ms(), times))
    """
    (wrapped, (sleep, spi, serial)), _ = printed(root_with(program), interpreter)
    assert wrapped
    assert 3000 <= sleep < 3900
    assert 100 <= spi < 1000
    assert 100 <= serial < 1000


def test_micropython_is_charged_for_its_work(root_with, micropython):
    program = """
        import time
        start = time.ticks_ms()
        for _ in range(200_000):
            pass
        print("=", time.ticks_diff(time.ticks_ms(), start))
    """
    milliseconds, _ = printed(root_with(program), micropython)
    assert milliseconds > 100  # a desktop needs under 20


def test_what_a_board_lacks_is_missing(root_with, interpreter):
    program = """
        import gc, hashlib, json, os, sys, time
        found = []
        for name in "typing enum __future__ dataclasses hmac functools pathlib".split():
            try:
                __import__(name)
                found.append(name)
            except ImportError:
                pass
        for module, name in (
            (os, "path"), (os, "makedirs"), (os, "system"), (time, "monotonic"),
            (json, "JSONDecodeError"), (hashlib.sha256(), "hexdigest"), (sys, "executable"),
        ):
            if hasattr(module, name):
                found.append(name)
        print("=", (found, sys.platform, json.dumps("\\u00e9").encode()))
    """
    assert printed(root_with(program), interpreter) == (([], "esp32", '"é"'.encode()), [])


def test_the_circuit_refuses_in_the_firmware(root_with, interpreter):
    program = """
        from machine import I2C, Pin
        errors = []
        for attempt in (
            lambda: Pin(34, Pin.OUT), lambda: Pin(99),
            lambda: I2C(0, sda=Pin(22), scl=Pin(27)).readfrom(0x38, 1),
        ):
            try:
                attempt()
            except (ValueError, OSError) as error:
                errors.append(error.args[0])
        print("=", errors)
    """
    errors, _ = printed(root_with(program), interpreter)
    assert errors == ["pin can only be input", "invalid pin", 19]


@pytest.mark.parametrize(("size", "complaints"), [(16 * 1024, 0), (16 * 1024 + 1, 1)])
def test_a_buffer_over_16_kb_is_a_problem(root_with, interpreter, size, complaints):
    _, problems = printed(root_with(f"kept = bytearray({size})"), interpreter)
    assert len(problems) == complaints
    assert all("buffer" in problem for problem in problems)


def test_the_heap_is_capped_and_the_stand_ins_take_little_of_it(root_with, micropython):
    program = """
        import gc, machine
        gc.collect()
        used, kept = gc.mem_alloc(), []
        try:
            while True:
                kept.append(bytearray(4096))
        except MemoryError:
            kept = len(kept) * 4
        print("=", (used, kept))
    """
    (used, kilobytes), _ = printed(root_with(program), micropython)
    assert used < 12 * 1024
    assert 100 < kilobytes < 160


def test_no_path_leads_out_of_the_root(root_with, interpreter):
    root = root_with("""
        import os
        os.mkdir("../../in")
        os.chdir("in/../../in")
        for path in ("../../up.txt", "/../top.txt", "//twice.txt"):
            with open(path, "w") as file:
                file.write("x")
        os.rename("/up.txt", "../../../moved.txt")
        print("=", (os.getcwd(), os.listdir("../..")))
    """)
    names = ["in", "main.py", "moved.txt", "top.txt", "twice.txt"]
    assert printed(root, interpreter) == (("/in", names), [])
    assert [path.name for path in root.parent.iterdir()] == ["root"]


def test_files_outlast_resets_and_power_loss_and_each_boot_is_noisy(root_with, interpreter):
    root = root_with("""
        import machine, os
        with open("boots", "a") as file:
            file.write("x")
        if os.stat("boots")[6] == 1:
            machine.reset()
        print("boot", os.stat("boots")[6], machine.unique_id()[:3])
    """)
    with simulated("cyd", interpreter, root=root, speed=50) as board:
        board.wait_until(lambda: b"boot 2 b'SIM'\r\n" in board.wire.console)
        board.lose_power()
        board.pass_time(5)
        assert board.chip.boots == 2
        board.plug()
        board.wait_until(lambda: b"boot 3" in board.wire.console)
        assert board.wire.console.count(b"\xffets Jul") == 3


@pytest.mark.slow
def test_the_boards_clock_never_runs_ahead_of_real_time(root_with):
    began = time.monotonic()
    with simulated(root=root_with("import time\nwhile True: time.sleep_ms(100)")) as board:
        board.pass_time(0.5)
        assert 0.5 <= board.now <= time.monotonic() - began + 0.01


def test_an_uncaught_exception_is_a_problem(root_with, interpreter):
    _, [problem] = printed(root_with("\n1 / 0"), interpreter)
    assert 'File "main.py", line 2' in problem
    assert "ZeroDivisionError" in problem


def test_neopixels_reach_the_matrix(root_with, interpreter):
    root = root_with("""
        from machine import Pin
        from neopixel import NeoPixel
        Pin(13, Pin.OUT, value=0)  # the buzzer
        strip = NeoPixel(Pin(11), 64)
        strip[2] = (40, 0, 0)
        strip.write()
    """)
    with simulated(any_size_board(8, 8, "matrix"), interpreter, root=root, speed=50) as board:
        picture = board.wait_for(lambda picture: picture.getbbox())
        assert picture.getbbox() == (2, 0, 3, 1)
        assert picture.getpixel((2, 0))[1:] == (0, 0)


def test_mem_free_counts_the_largest_block_of_esp_idf(root_with, interpreter):
    program = """
        import esp32, gc
        print("=", (gc.mem_free() + gc.mem_alloc(), esp32.idf_heap_info(esp32.HEAP_DATA)[0][2]))
    """
    (counted, largest), _ = printed(root_with(program), interpreter)
    assert counted - largest == pytest.approx(160 * 1024, rel=0.03)
    assert largest == 53_248


def test_finding_a_file_takes_longer_the_deeper_it_lies(root_with):
    program = """
        import os, time
        def milliseconds(path):
            began = time.ticks_ms()
            try:
                os.stat(path)
            except OSError:
                return time.ticks_diff(time.ticks_ms(), began)
        print("=", (milliseconds("a"), milliseconds("a/b/c/d")))
    """
    (shallow, deep), _ = printed(root_with(program), None)
    assert 2 <= shallow <= 4 < 10 <= deep <= 12
