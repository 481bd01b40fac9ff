"""What a benchmark reports."""

from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    figure: str
    target: str = ""
    met: bool | None = None  # None without a target, or when a peer or tool is missing

    def markdown(self) -> str:
        verdict = {True: "yes", False: "**no**", None: ""}[self.met]
        cells = (self.measure, self.figure, self.target, verdict)
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


HEADING = "| Measure | Figure | Target | Met |\n|---|---|---|---|"
