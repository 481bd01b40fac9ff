"""`status --line`. It has only our own words and counts, since bars and prompts expand it."""

from sidelight.content import words
from sidelight.content.deck import headline, warning
from sidelight.content.snapshot import Snapshot
from sidelight.content.states import LOOKS


def status_line(snapshot: Snapshot) -> str:
    lead = headline(snapshot)
    if snapshot.loading and lead.state != "needs_you":
        return f"{LOOKS['unknown'].character} Reading sessions"
    rest = [part for part in lead.rest if part != words.tally(lead.counts["idle"], "idle")]
    caveat = "still reading" if snapshot.loading else warning(snapshot) and "see doctor"
    return f"{LOOKS[lead.state].character} {words.join(lead.text, *rest, caveat)}"
