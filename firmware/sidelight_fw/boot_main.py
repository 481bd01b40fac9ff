# Sidelight's main.py. It starts the slot that sidelight/slot names, and updates leave it alone.
import sys

with open("sidelight/slot") as pointer:
    slot = "sidelight/" + pointer.read().strip()
sys.path.insert(0, slot)
__import__("sidelight_fw.start").start.main(slot)
