"""The switches: a few in plain sight, and every other allowed setting under More."""

from collections.abc import Collection, Mapping, Sequence

from kafka_lab.clients.registry import KAFKA_CLIENTS
from kafka_lab.history.brokers import KAFKA
from kafka_lab.scenarios.settings import INT, SECTIONS, SETTINGS
from kafka_lab.scenarios.setup import Setup
from kafka_lab.scenarios.values import DEFAULT
from kafka_lab.views.labels import name_of, value_of
from kafka_lab.views.playground.choices import CLIENT, switch_values
from kafka_lab.views.playground.protocol import Switch, Switches

_REPLICAS = tuple(str(count + 1) for count in range(len(KAFKA.cluster.brokers)))
_STOPS = {
    CLIENT: KAFKA_CLIENTS,
    "producer.retries": ("0", "3", str(INT)),
    "topic.min.insync.replicas": _REPLICAS,
    "topic.replication.factor": _REPLICAS,
}
_SECTIONS = ("producer", "topic", "queue", *SECTIONS, CLIENT)
_CLIENT_HELP = "The library that the producers and consumers use. Each has its own defaults."
MAX_CHARS, MAX_CHARS_UNDER_MORE = 34, 16
"""Values that take more than this in all go into a list, not a row of buttons."""


class Switchboard:
    def __init__(self, keys: Sequence[str], clients: Sequence[str], suggested: Mapping[str, set[str]]) -> None:
        """`suggested` holds the values that are worth a button, for a number or among many apps."""
        self._shown = list(dict.fromkeys([*keys, CLIENT] if len(clients) > 1 else keys))
        self._stops = {key: _stops(key, suggested.get(key, ())) for key in self._shown}
        self._stops |= {key: _stops(key, ()) for key in SETTINGS if key not in self._shown}

    def at(self, setup: Setup) -> Switches:
        """Each stands at the value in force. A setting that this client lacks has no switch."""
        values = switch_values(setup)
        keys = sorted((key for key in self._stops if key in values), key=lambda key: _SECTIONS.index(_section(key)))
        return {
            "shown": [self._switch(key, values[key], MAX_CHARS) for key in keys if key in self._shown],
            "more": [self._switch(key, values[key], MAX_CHARS_UNDER_MORE) for key in keys if key not in self._shown],
        }

    def _switch(self, key: str, value: str, limit: int) -> Switch:
        stops = self._stops[key]
        if stops and value not in stops:
            stops.append(value)
            if all(stop.lstrip("-").isdigit() for stop in stops):
                stops.sort(key=int)
        short = sum(len(value_of(stop)) for stop in stops) <= limit
        return {
            "key": key,
            "section": _section(key),
            "name": "library" if key == CLIENT else name_of(key),
            "help": _CLIENT_HELP if key == CLIENT else f"{SETTINGS[key].name}: {SETTINGS[key].help}",
            "value": value_of(value) if value and not stops else value,
            "kind": "text" if not stops else "buttons" if short else "list",
            "choices": [(stop, value_of(stop)) for stop in stops],
            "disabled": value == "your own",
        }


def typed_value(key: str, text: str) -> str:
    """An empty field means the default, and ∞ the largest number that the setting takes."""
    value, values = text.strip() or DEFAULT, None if key == CLIENT else SETTINGS[key].values
    return str(values[-1]) if value == "∞" and isinstance(values, range) else value


def _section(key: str) -> str:
    return key.partition(".")[0]


def _stops(key: str, suggested: Collection[str]) -> list[str]:
    values, stops = None if key == CLIENT else SETTINGS[key].values, _STOPS.get(key, ())
    if isinstance(values, tuple) and key.startswith("app.") and suggested:
        return [value for value in values if value in suggested]
    if isinstance(values, tuple):
        return sorted(values) if "true" in values else list(values)
    if isinstance(values, range):
        return sorted({*stops, *suggested} - {DEFAULT}, key=int)
    return list(stops)
