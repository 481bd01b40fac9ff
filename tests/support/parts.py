"""The relay's parts, joined as it joins them, but with no listener and no files read."""

from sidelight.control.actions import Actions
from sidelight.control.enrolment import Enrolments
from sidelight.control.gate import Gate
from sidelight.control.held import HeldRequests
from sidelight.control.steering import Steering
from sidelight.frontends.base import Options, Services
from sidelight.live.notices import Notices
from sidelight.live.store import FleetStore


class Parts:
    def __init__(self, settings, steerer=None, **options):
        """`steerer` stands for every client."""
        self.store = store = FleetStore(settings)
        self.notices, self.enrolments = Notices(store), Enrolments(store)
        self.held_requests = HeldRequests(store, self.enrolments)
        self.steering = Steering(store, lambda client: steerer, {})
        self.gate = Gate(store, self.enrolments, self.held_requests, self.steering)
        self.actions = Actions(store, self.held_requests, self.steering, {})
        self.services = Services(store, self.notices, self.gate, self.actions, Options(**options))
