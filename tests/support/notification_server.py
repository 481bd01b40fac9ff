"""The desktop's end of the freedesktop.org notification protocol."""
# ruff: noqa: F722, F821 (dbus-fast reads D-Bus signatures from the annotations)

from itertools import count

from dbus_fast.service import ServiceInterface, method, signal


class NotificationServer(ServiceInterface):
    def __init__(self, name):
        super().__init__(name)
        self.shown = {}
        self._ids = count(1)

    @method()
    def GetServerInformation(self) -> "ssss":
        return ["Stand-in", "Sidelight's tests", "1", "1.2"]

    @method()
    def GetCapabilities(self) -> "as":
        return ["actions", "body", "body-markup"]

    @method()
    def Notify(
        self, app: "s", replaces: "u", icon: "s", summary: "s", body: "s",
        actions: "as", hints: "a{sv}", timeout: "i",
    ) -> "u":  # fmt: skip
        self.shown[id := replaces or next(self._ids)] = summary, body
        return id

    @method()
    def CloseNotification(self, id: "u"):
        del self.shown[id]
        self.NotificationClosed(id, 3)

    @signal()
    def NotificationClosed(self, id, reason) -> "uu":
        return [id, reason]

    @signal()
    def ActionInvoked(self, id, action) -> "us":
        return [id, action]
