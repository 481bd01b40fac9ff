"""A session's checklist."""

from sidelight.fleet.events import TodoChanged, TodosListed
from sidelight.fleet.model import Session
from sidelight.fleet.thread import NEVER


class Todos:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._items: dict[str, tuple[float, str, str]] = {}  # changed at, status, title
        self._listed_at = NEVER

    def change(self, event: TodoChanged) -> None:
        at, status, title = self._items.get(event.id, (NEVER, "pending", ""))
        if event.status and event.at >= at:
            at, status = event.at, event.status
        self._items[event.id] = at, status, event.title or title
        self._count()

    def replace_all(self, event: TodosListed) -> None:
        if event.at >= self._listed_at:
            self._listed_at = event.at
            self._items = {str(n): (event.at, *todo) for n, todo in enumerate(event.todos)}
            self._count()

    def shift(self, seconds: float) -> None:
        self._listed_at += seconds
        for id, (at, status, title) in self._items.items():
            self._items[id] = at + seconds, status, title

    def _count(self) -> None:
        todos = [item[1:] for item in self._items.values() if item[1] != "deleted"]
        session = self._session
        session.todos_total = len(todos)
        session.todos_done = sum(status == "completed" for status, _ in todos)
        session.todo = next((title for status, title in todos if status == "in_progress"), None)
