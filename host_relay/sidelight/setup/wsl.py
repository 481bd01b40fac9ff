"""Linux inside Windows, which sees no USB device until Windows hands it over."""

import platform

WINDOWS_STEPS = """\
WSL cannot see USB devices by itself. Either:
  1. Run Sidelight on Windows: install it there, run `sidelight flash`, and show the agents
     in WSL with `sidelight remote add --wsl DISTRO`.
  2. Or hand the board to WSL. In PowerShell, as administrator:
       winget install --exact dorssel.usbipd-win
       usbipd list
       usbipd bind --busid BUSID
       usbipd attach --wsl --auto-attach --busid BUSID
     A board with native USB becomes another device once it runs MicroPython: bind it again."""


def inside_wsl() -> bool:
    return platform.system() == "Linux" and "microsoft" in platform.release().lower()
