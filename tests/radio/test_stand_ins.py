"""Small programs find the simulated radios as unkind as an ESP32's."""

import ast
import re
import textwrap

import pytest

from tests.support.simulated import simulated

REFUSAL = """
def refusal(action, *arguments, **options):
    try:
        action(*arguments, **options)
    except OSError as error:
        return error.args[0]
"""


@pytest.fixture
def run(home, interpreter):
    def start(program):
        (home / "board").mkdir()
        (home / "board" / "main.py").write_text(REFUSAL + textwrap.dedent(program))
        return simulated("cyd", interpreter, root=home / "board", speed=20, expect_problems=True)

    return start


def printed(board):
    board.wait_until(lambda: board.usb.console.endswith(b">>> "), "the REPL")
    found = re.search(rb"= (.*)\r\n", board.usb.console)
    assert found, board.usb.console
    return ast.literal_eval(found[1].decode())


def test_wifi_refuses_what_the_driver_does(run):
    program = """
        import bluetooth, network, socket, time
        wlan = network.WLAN()
        said = [refusal(wlan.connect, "Simulated", "wrong")]
        wlan.active(True)
        said.append(wlan.scan()[0][0])
        wlan.connect("Simulated", "wrong")
        time.sleep(5)
        said += [wlan.status(), refusal(wlan.connect, "a", "b"), refusal(wlan.config, pm=0)]
        said.append(refusal(bluetooth.BLE().active, True))
        print("=", said + [refusal(socket.socket().accept)])
    """
    with run(program) as board:
        busy = ["Wifi Internal Error", "Wifi Internal State Error"]
        assert printed(board) == ["Wifi Not Started", b"Simulated", 1001, *busy, 12, 11]
        assert board.problems == ["A blocking socket would freeze the board."]


def test_ble_cuts_writes_and_notifications_and_runs_out_of_buffers(run):
    program = """
        import bluetooth, select, sys
        ble, events, poller = bluetooth.BLE(), [], select.poll()
        poller.register(sys.stdin)
        said = [refusal(ble.config, mtu=100)]
        ble.active(True)
        name = bluetooth.UUID("6E400001-B5A3-F393-E0A9-E50E24DCCA9E")
        ((handle,),) = ble.gatts_register_services(((name, ((name, 0x1C),)),))
        ble.irq(lambda event, data: events.append(event))
        said.append(refusal(ble.gap_advertise, 100_000, bytes(32)))
        ble.gap_advertise(100_000, b"\\x02\\x01\\x06")
        while 3 not in events:
            poller.poll(20)
        said.append(ble.gatts_read(handle))
        burst = [refusal(ble.gatts_notify, 0, handle, bytes(99)) or 0 for _ in range(60)]
        print("=", said + [max(burst)])
    """
    with run(program) as board:
        central = board.wait_until(lambda: board.air.nimble and board.air.nimble.connect(23))
        sizes = set()
        central.on_notification = lambda handle, data: sizes.add(len(data))
        assert board.air.nimble.advertisement is None
        central.write(*board.air.nimble.characteristics, b"x" * 100)
        assert printed(board) == [19, 22, b"x" * 20, 12]
        assert sizes == {20}
