"""The serial line and the clock, with no board behind them."""

from types import SimpleNamespace

import pytest

from sidelight.boards.catalogue import find_board
from sidelight_sim import clock
from sidelight_sim.chip import Chip
from sidelight_sim.interpreter import Interpreter
from sidelight_sim.uart import Uart
from sidelight_sim.user_input import UserInput


def test_bytes_take_their_time_at_115200_baud():
    uart = Uart(native_usb=False)
    uart.put_on_line(b"x" * 240, now=1.0)
    uart.advance(1.010)
    assert uart.take() == b""
    uart.advance(1.011)
    assert len(uart.take()) == 120
    uart.advance(1.021)
    assert len(uart.take()) == 120


def test_a_bridge_drops_what_the_ring_cannot_hold():
    uart = Uart(native_usb=False)
    text = bytes(32 + index % 90 for index in range(1000))
    uart.put_on_line(text, now=0)
    uart.advance(1)
    assert (uart.take(), uart.dropped) == (text[:259], 741)


def test_bytes_that_the_firmware_has_not_read_still_fill_the_ring():
    uart = Uart(native_usb=False)
    uart.put_on_line(b"x" * 200, now=0)
    uart.advance(1)
    uart.take()
    uart.put_on_line(b"y" * 200, now=1)
    uart.advance(2)
    assert uart.take() == b"y" * 59


def test_native_usb_holds_the_host_back_and_loses_nothing():
    uart = Uart(native_usb=True)
    text = bytes(32 + index % 90 for index in range(5000))
    uart.put_on_line(text, now=0)
    assert uart.backed_up
    pieces = []
    for _ in range(20):
        uart.unread = 0
        uart.advance(1)
        pieces.append(uart.take())
    assert (b"".join(pieces), max(map(len, pieces)), uart.dropped) == (text, 259, 0)


def test_byte_03_interrupts_through_a_full_ring_and_never_enters_it():
    uart = Uart(native_usb=False)
    uart.put_on_line(b"a\x03b" + b"x" * 500 + b"\x03", now=0)
    uart.advance(0.02)
    assert uart.interrupted
    uart.interrupted = False
    uart.advance(1)
    assert uart.interrupted
    assert uart.take() == b"ab" + b"x" * 257


def test_byte_03_is_input_when_interrupts_are_off():
    uart = Uart(native_usb=False)
    uart.set_interrupt(-1)
    uart.put_on_line(b"\x03", now=0)
    uart.advance(1)
    assert (uart.take(), uart.interrupted) == (b"\x03", False)


def test_a_small_delay_is_made_up_and_a_stall_of_the_host_is_written_off(monkeypatch):
    real = SimpleNamespace(now=100.0, monotonic=lambda: real.now)
    monkeypatch.setattr(clock, "time", real)
    board = clock.Clock(speed=1)
    assert board.real_seconds_until(2) == 2
    real.now += 0.1
    assert board.due() == pytest.approx(0.1)
    real.now += 60
    assert board.due() == 0.25
    board.now = 0.25
    assert board.real_seconds_until(1.25) == 1


def queued_tap(is_patient):
    user, done = UserInput(), []
    user.add(lambda: done.append("down"), 0.08, is_patient, presses=True)
    return user, done, user.add(lambda: done.append("up"), 0, is_patient)


def test_a_scripts_tap_outlasts_a_repaint_that_begins_under_it():
    user, done, over = queued_tap(is_patient=True)
    user.step(0.0, is_idle=True)
    user.step(0.5, is_idle=False)
    user.step(0.9, is_idle=True)  # the firmware's first poll, long after the tap would have ended
    assert done == ["down"]
    user.step(0.92, is_idle=True)
    user.step(0.94, is_idle=True)
    assert done == ["down", "up"]
    assert over.is_set()


def test_a_slow_repaint_does_not_stretch_a_scripts_tap_into_a_long_press():
    user, done, _ = queued_tap(is_patient=True)
    user.step(0.0, is_idle=True)
    user.step(0.6, is_idle=False)
    assert done == ["down", "up"]


def test_a_persons_tap_can_fall_wholly_within_a_repaint():
    user, done, over = queued_tap(is_patient=False)
    user.step(0.0, is_idle=False)
    assert (done, user.next_change) == (["down"], 0.08)
    user.step(0.08, is_idle=False)
    assert done == ["down", "up"]
    assert over.is_set()


def test_a_scripted_tap_ends_on_a_line_that_is_never_quiet():
    chip = Chip(find_board("cyd"), Interpreter(), 1, lambda data: None)
    with chip.lock:
        over = chip.user_input.add(lambda: None, 0.002, is_patient=True)
        for _ in range(10):
            chip.uart.put_on_line(b"x", chip.now)
            chip.spend(0.001)
            assert chip.wait_for_input(20) == b"x"
    assert over.is_set()
