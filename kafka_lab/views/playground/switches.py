"""The switches: a few in plain sight, and every other allowed setting under More."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

import ipywidgets as w

from kafka_lab.clients.registry import KAFKA_CLIENTS
from kafka_lab.history.brokers import KAFKA
from kafka_lab.scenarios.settings import INT, SECTIONS, SETTINGS
from kafka_lab.scenarios.setup import Setup
from kafka_lab.scenarios.values import DEFAULT
from kafka_lab.views.labels import name_of, value_of
from kafka_lab.views.playground.choices import CLIENT

_REPLICAS = tuple(str(count + 1) for count in range(len(KAFKA.cluster.brokers)))
_STOPS = {
    CLIENT: KAFKA_CLIENTS,
    "producer.retries": ("0", "3", str(INT)),
    "topic.min.insync.replicas": _REPLICAS,
    "topic.replication.factor": _REPLICAS,
}
_CLIENT_HELP = "The library that the producers and consumers use. Each has its own defaults."
MAX_CHARS, MAX_CHARS_UNDER_MORE = 34, 16
"""Values that take more than this in all go into a list, not a row of buttons."""


class Switch:
    def __init__(self, key: str, suggested: Iterable[str], flip: Callable[[str, str], None], limit: int) -> None:
        self.key, self._flip, self._updating = key, flip, False
        values = self._values = None if key == CLIENT else SETTINGS[key].values
        self._stops = list(_STOPS.get(key, ()))
        if isinstance(values, tuple) and key.startswith("app.") and suggested:
            self._stops = [value for value in values if value in suggested]
        elif isinstance(values, tuple):
            self._stops = sorted(values) if "true" in values else list(values)
        elif isinstance(values, range) and (self._stops or suggested):
            self._stops = sorted({*self._stops, *suggested} - {DEFAULT}, key=int)
        if not self._stops:
            self.control = w.Text(continuous_update=False, placeholder=DEFAULT)
        elif sum(len(value_of(stop)) for stop in self._stops) <= limit:
            self.control = w.ToggleButtons()
        else:
            self.control = w.Dropdown()
        tip = escape(_CLIENT_HELP if key == CLIENT else f"{SETTINGS[key].name}: {SETTINGS[key].help}")
        label = w.HTML(f'<span class="kl-term" tabindex="0" data-tip="{tip}">{escape(name_of(key))}</span>')
        self.box = w.HBox([label, self.control], _dom_classes=["kl-switch", f"kl-key-{key.replace('.', '-')}"])
        self.control.observe(self._moved, "value")

    def show(self, setup: Setup) -> None:
        """Stands at the value in force. A setting that this client lacks has no switch."""
        value = setup.client if self.key == CLIENT else setup.effective.get(self.key)
        self.box.layout.display = "none" if value is None else None
        if value is None:
            return
        self._updating = True
        try:
            if self._stops:
                if value not in self._stops:
                    self._stops.append(value)
                    if all(stop.lstrip("-").isdigit() for stop in self._stops):
                        self._stops.sort(key=int)
                if len(self.control.options) != len(self._stops):
                    self.control.options = [(value_of(stop), stop) for stop in self._stops]
                self.control.disabled = value == "your own"
                self.control.value = value
            else:
                self.control.value = value_of(value) if value else ""
        finally:
            self._updating = False

    def _moved(self, change: Any) -> None:
        if not self._updating:
            value, values = change.new.strip() or DEFAULT, self._values
            self._flip(self.key, str(values[-1]) if value == "∞" and isinstance(values, range) else value)


class Switches:
    def __init__(
        self,
        keys: Sequence[str],
        clients: Sequence[str],
        suggested: dict[str, set[str]],
        flip: Callable[[str, str], None],
    ) -> None:
        """`suggested` holds the values that are worth a button, for a number or among many apps."""
        self._flip, self._clients = flip, clients
        self._setup: Setup | None = None
        shown = dict.fromkeys([*keys, CLIENT] if len(clients) > 1 else keys)
        self.switches = {key: Switch(key, suggested.get(key, ()), flip, MAX_CHARS) for key in shown}
        more = w.ToggleButton(description="More ▾", tooltip="Every other setting")
        more.observe(self._toggle, "value")
        self.row = w.HBox([*_groups(self.switches.values()), more], _dom_classes=["kl-switches"])
        self.more = w.VBox(_dom_classes=["kl-more"], layout={"display": "none"})

    def show(self, setup: Setup) -> None:
        self._setup = setup
        for switch in self.switches.values():
            switch.show(setup)

    def _toggle(self, change: Any) -> None:
        """Fifty switches are made only for those who ask for them."""
        if not self.more.children and self._setup:
            others = {
                key: Switch(key, (), self._flip, MAX_CHARS_UNDER_MORE)
                for key, setting in SETTINGS.items()
                if key not in self.switches and any(setting.default(client) is not None for client in self._clients)
            }
            self.switches |= others
            self.show(self._setup)
            self.more.children = _groups(others.values())
        self.more.layout.display = None if change.new else "none"
        change.owner.description = "Less ▴" if change.new else "More ▾"


def _groups(switches: Iterable[Switch]) -> list[w.HBox]:
    by_section: dict[str, list[w.HBox]] = {section: [] for section in ("producer", "topic", "queue", *SECTIONS, CLIENT)}
    for switch in switches:
        by_section[switch.key.partition(".")[0]].append(switch.box)
    return [
        w.HBox([w.HTML(f"<b>{section}</b>", _dom_classes=["kl-section"]), *boxes], _dom_classes=["kl-group"])
        for section, boxes in by_section.items()
        if boxes
    ]
