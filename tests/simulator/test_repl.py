"""Real mpremote, and a person at a terminal, against the simulated board's REPL."""

import hashlib
import random
import subprocess
import sys

import pytest
import serial

from tests.support.simulated import simulated


def mpremote(board, *arguments, cwd=None):
    command = [sys.executable, "-m", "mpremote", "connect", board.port, *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=120)


@pytest.mark.slow
def test_mpremote_fills_an_empty_board(tmp_path, interpreter):
    content = random.Random(1).randbytes(3000) + b"\r\n\x03\x04"
    (tmp_path / "blob").write_bytes(content)
    root = tmp_path / "root"
    with simulated("cyd", interpreter, root=root, speed=20) as board:
        steps = "mkdir :lib + cp blob :../lib/blob + ls lib + sha256sum lib/blob"
        done = mpremote(board, *steps.split(), "+", "cat", "gone", cwd=tmp_path)
        assert "3004 blob" in done.stdout
        assert hashlib.sha256(content).hexdigest() in done.stdout
        assert "gone: No such file" in done.stderr
        assert (root / "lib" / "blob").read_bytes() == content
        assert board.serial.dropped == 0


@pytest.mark.slow
def test_mpremote_interrupts_the_app_and_a_reset_brings_it_back(interpreter):
    with simulated("cyd", interpreter, speed=5) as board:
        call = board.wait_until(lambda: board.wire.hello)["call"]
        code = "import sys; print('app loaded:', 'sidelight_fw.app' in sys.modules)"
        assert "app loaded: False" in mpremote(board, "exec", code, "+", "reset").stdout
        assert b"KeyboardInterrupt" in board.wire.console
        board.wait_until(lambda: board.wire.hello["call"] != call)


@pytest.mark.slow
def test_ctrl_c_gets_a_prompt_that_ignores_the_relays_lines(interpreter):
    with (
        simulated("cyd", interpreter, speed=5, over_socket=True) as board,
        serial.serial_for_url(board.port, timeout=60) as port,
    ):
        port.read_until(b"#H")

        def answer(keys):
            port.write(keys)
            return port.read_until(b">>> ")

        assert b"KeyboardInterrupt" in answer(b"\x03")
        assert answer(b"\n#E00beat [1,2]0badc0de\n\r").endswith(b"0badc0de\r\n>>> ")
        assert answer(b"6 * 8\b7\r").endswith(b"\r\n42\r\n>>> ")
        assert b"NameError" in answer(b"nothing\r")
        port.write(b"import time\rwhile True: print('tick'); time.sleep(1)\r")
        port.read_until(b"\ntick")
        assert b"KeyboardInterrupt" in answer(b"\x03")
        port.write(b"\x04")
        assert b"soft reboot" in port.read_until(b"#H")


@pytest.mark.parametrize("delay", [0.0, 0.05, 0.15])
def test_ctrl_c_while_the_app_loads_gets_the_prompt(micropython, delay):
    with simulated("cyd", micropython, speed=5) as board:
        with board.chip.lock:
            board.wait_until(lambda: board.chip.lock.wait(0.001) or board.chip.boots)
            board.serial.put_on_line(b"\x03", board.now + delay)
        board.wait_until(lambda: board.wire.console.endswith(b">>> "))
        assert b"KeyboardInterrupt" in board.wire.console
