"""What Elgato's app says to a plugin, and what it keeps of the answers."""

from sidelight.frontends.streamdeck.protocol import MODELS

CLASSIC, MINI, XL, PEDAL, PLUS, NEO = 0, 1, 2, 5, 7, 9


class App:
    """One deck, whose keys are called 0, 1, 2… in reading order, and its dials "d0", "d1"…"""

    def __init__(self, type, id="deck-1", settings=None):
        self.type, self.id, self.settings = type, id, settings or {}
        self.model = MODELS.get(type, MODELS[MINI])
        self.keys = list(range(self.model.columns * self.model.rows))
        self.dials = [f"d{number}" for number in range(self.model.dials)]
        self.images, self.strip, self.heard = {}, {}, []

    @property
    def info(self):
        size = {"columns": self.model.columns, "rows": self.model.rows}
        return {"name": f"My {self.model.name}", "type": self.type, "size": size}

    def plugged_in(self):
        return {"event": "deviceDidConnect", "device": self.id, "deviceInfo": self.info}

    def saved(self):
        return {"event": "didReceiveGlobalSettings", "payload": {"settings": self.settings}}

    def about(self, event, key, **payload):
        is_dial = key in self.dials
        row, column = (0, self.dials.index(key)) if is_dial else divmod(key, self.model.columns)
        payload |= {"coordinates": {"column": column, "row": row}, "settings": {}}
        payload |= {"controller": "Encoder" if is_dial else "Keypad"}
        return {"event": event, "context": f"at {key}", "device": self.id, "payload": payload}

    def hear(self, message):
        self.heard.append(message)
        name = message.get("context", "").removeprefix("at ")
        key = int(name) if name.isdigit() else name
        if message["event"] == "setImage":
            self.images[key] = message["payload"]["image"]
        elif message["event"] == "setFeedback":
            self.strip[key] = message["payload"]["picture"]
        elif message["event"] == "setGlobalSettings":
            self.settings = message["payload"]
