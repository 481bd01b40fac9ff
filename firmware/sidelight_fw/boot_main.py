# Sidelight's main.py. It starts the slot that sidelight/slot names, and updates leave it alone.
# A slot named by sidelight/next gets one start, which the watchdog ends whatever its code does.
import os
import sys

import machine

try:
    os.rename("sidelight/next", "sidelight/tried")
    machine.WDT(timeout=120_000)
    slot = "sidelight/tried"
except OSError:
    slot = "sidelight/slot"
with open(slot) as pointer:
    slot = "sidelight/" + pointer.read().strip()
sys.path.insert(0, slot)
__import__("sidelight_fw.start").start.main(slot)
