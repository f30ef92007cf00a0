"""Keys that do nothing, or that the client refuses, with the key that was meant."""

import re
from collections.abc import Iterable, Iterator

from kafka_lab.clients.profiles.profile import ClientProfile
from kafka_lab.clients.registry import PROFILES
from kafka_lab.config_check import vocabulary as known
from kafka_lab.config_check.parts import ConfigEntry, Part
from kafka_lab.config_check.vocabulary import READ_SETTINGS, masked
from kafka_lab.errors import BadInput

_RUNS_CODE = ("plugin.library.paths", "sasl.kerberos.kinit.cmd", "interceptor.classes", "partitioner.class")
_FOR_OTHERS = re.compile(
    r"(schema\.registry|basic\.auth|bearer\.auth|go|dotnet)\.|(logger|on_delivery|on_commit|oauth_cb)$"
)
"""Keys that a language's binding or a serializer takes out before librdkafka sees them."""
_TOPIC_ONLY = (known.TOPIC_KEYS | {"replication.factor", "default.replication.factor"}) - known.CLIENT_KEYS
_MAX_EXAMINED = 200


def in_client(part: Part, entries: list[ConfigEntry], client: ClientProfile) -> Iterator[str]:
    """For the entries that are none of the settings which the check reads."""
    if part.style == "dump":
        return
    own = known.keys_of(client.name, part.role)
    usable = [key for key, about in own.items() if about] + list(known.DECISIVE_KEYS if part.shared else ())
    usable = [key for key in usable if client.name in known.clients_with(key)]
    odd = [each for each in entries if each.key not in own or each.key in (*_RUNS_CODE, *client.inert_keys)]
    foreign = []
    for entry in odd[:_MAX_EXAMINED]:
        key, clients = entry.key, known.clients_with(entry.key)
        if key in _RUNS_CODE and client.name in clients:
            yield f"{entry.cited} would load or run code, so the check leaves it out."
        elif key in client.inert_keys:
            yield f"{entry.cited} does nothing: {client.inert_keys[key]}"
        elif client.name in clients:
            if not part.shared and (owner := known.only_for(key)) not in (part.role, None):
                yield f"{entry.cited} does nothing here: it is a {owner}'s setting."
        elif not _FOR_OTHERS.match(key):
            meant, why = known.meant(key, usable), ""
            if key in _TOPIC_ONLY:
                why = "it is a setting of a topic or a broker, and has to be made there."
            elif clients:
                why = f"only {PROFILES[clients[0]].title} has that key."
            elif meant or ("*" not in masked(key) and masked(key) != "a key"):
                why = "no client has that key."
                meant = meant or known.meant(key, known.CLIENT_KEYS)
            hint = f" Did you mean {meant}?" if meant else ""
            mistaken = meant or key in _TOPIC_ONLY or (clients and part.style == "exact")
            if client.refuses_unknown_keys and part.style == "exact":
                if mistaken:
                    name = masked(entry.name)
                    raise BadInput(f"{entry.where}: {client.title} refuses to start with {name}: {why}{hint}")
                foreign.append(entry)
            elif mistaken or (why and "." in key and _is_timing(key)):
                yield f"{entry.cited} does nothing: {why}{hint}"
    for entry in foreign[:5]:
        yield (
            f"{entry.where}: {client.title} does not know this key ({masked(entry.name)}), and refuses to start with "
            "it. The check assumes that your code removes it."
        )


def in_topic(entries: Iterable[ConfigEntry], broker: bool) -> Iterator[str]:
    kind = "broker" if broker else "topic"
    real = known.BROKER_KEYS if broker else known.TOPIC_KEYS
    read = [setting for setting in READ_SETTINGS.values() if setting.section == "topic"]
    spellings = {name: setting for setting in read for name in (setting.name, *setting.aliases)}
    for entry in [entry for entry in entries if entry.key not in real][:_MAX_EXAMINED]:
        if known.only_for(entry.key) and known.is_distinctive(entry.key):
            yield f"{entry.cited} does nothing in a {kind}: it is a {known.only_for(entry.key)}'s setting."
        elif near := known.meant(entry.key, spellings):
            meant = next((name for name in (spellings[near].name, *spellings[near].aliases) if name in real), None)
            fate = (
                "does nothing: a broker has no such key" if broker else "is not a topic setting, and Kafka refuses it"
            )
            yield f"{entry.cited} {fate}.{f' Did you mean {meant}?' if meant else ''}"


def _is_timing(key: str) -> bool:
    """Serializers and interceptors have keys of their own, and hardly any of them is about these."""
    return bool({"ms", "retries", "acks", "commit", "offset"} & set(known.words(key)))
