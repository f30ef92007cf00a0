"""Keys that do nothing, or that the client refuses, with the key that was meant."""

import re
from collections.abc import Iterable, Iterator

from kafka_lab.config_check import vocabulary as known
from kafka_lab.config_check.found import Entry, Part
from kafka_lab.config_check.vocabulary import spoken
from kafka_lab.errors import BadInput
from kafka_lab.scenarios.settings import SETTINGS

_RUNS_CODE = ("plugin.library.paths", "sasl.kerberos.kinit.cmd", "interceptor.classes", "partitioner.class")
_INERT_IN_LIBRDKAFKA = {
    "auto.commit.enable": "it belongs to librdkafka's old consumer. Did you mean enable.auto.commit?",
    "max.poll.records": "librdkafka uses it only for share consumers.",
}
_FOR_OTHERS = re.compile(
    r"(schema\.registry|basic\.auth|bearer\.auth|go|dotnet)\.|(logger|on_delivery|on_commit|oauth_cb)$"
)
"""Keys that a language's binding or a serializer takes out before librdkafka sees them."""
_TOPIC_ONLY = (known.TOPIC_KEYS | {"replication.factor", "default.replication.factor"}) - known.CLIENT_KEYS
_MOST_EXAMINED = 200


def in_client(part: Part, entries: list[Entry], client: str) -> Iterator[str]:
    """For the entries that are none of the settings which the check reads."""
    if part.style == "dump":
        return
    own = known.keys_of(client, part.role)
    usable = [key for key, about in own.items() if about] + list(known.TELLING[:6] if part.shared else ())
    foreign = []
    for entry in [
        entry for entry in entries if entry.key not in own or entry.key in (*_RUNS_CODE, *_INERT_IN_LIBRDKAFKA)
    ][:_MOST_EXAMINED]:
        key, said = entry.key, f"{entry.where}: {spoken(entry.name)}"
        clients = known.clients_with(key)
        if key in _RUNS_CODE and client in clients:
            yield f"{said} would load or run code, so the check leaves it out."
        elif client == "librdkafka" and key in _INERT_IN_LIBRDKAFKA:
            yield f"{said} does nothing: {_INERT_IN_LIBRDKAFKA[key]}"
        elif client in clients:
            if not part.shared and part.role != (owner := known.only_for(key)) and owner:
                yield f"{said} does nothing here: it is a {owner}'s setting."
        elif not _FOR_OTHERS.match(key):
            meant = known.meant(key, [key for key in usable if client in known.clients_with(key)])
            if key in _TOPIC_ONLY:
                why = "it is a setting of a topic or a broker, and has to be made there."
            elif clients:
                why = f"only {'librdkafka' if client == 'java' else 'the Java client'} has that key."
            elif meant or ("*" not in spoken(key) and spoken(key) != "a key"):
                why = "no client has that key."
                meant = meant or known.meant(key, known.CLIENT_KEYS)
            else:
                why = ""
            hint = f" Did you mean {meant}?" if meant else ""
            if client == "librdkafka" and part.style == "exact":
                if meant or clients or key in _TOPIC_ONLY:
                    raise BadInput(f"{entry.where}: librdkafka refuses to start with {spoken(entry.name)}: {why}{hint}")
                foreign.append(entry)
            elif (
                meant
                or key in _TOPIC_ONLY
                or (clients and part.style == "exact")
                or (why and "." in key and _is_timing(key))
            ):
                yield f"{said} does nothing: {why}{hint}"
    for entry in foreign[:5]:
        yield (
            f"{entry.where}: librdkafka does not know this key ({spoken(entry.name)}), and refuses to start with it. "
            "The check assumes that your code takes it out."
        )


def in_topic(entries: Iterable[Entry], broker: bool) -> Iterator[str]:
    real = known.BROKER_KEYS if broker else known.TOPIC_KEYS
    read = [setting for setting in SETTINGS.values() if setting.section == "topic"]
    spellings = {name: setting for setting in read for name in (setting.name, *setting.aliases)}
    for entry in [entry for entry in entries if entry.key not in real][:_MOST_EXAMINED]:
        said, kind = f"{entry.where}: {spoken(entry.name)}", "broker" if broker else "topic"
        if known.only_for(entry.key) and known.is_distinctive(entry.key):
            yield f"{said} does nothing in a {kind}: it is a {known.only_for(entry.key)}'s setting."
        elif near := known.meant(entry.key, spellings):
            meant = next((name for name in (spellings[near].name, *spellings[near].aliases) if name in real), None)
            fate = "does nothing: a broker has no such key" if broker else "is no topic setting, and Kafka refuses it"
            yield f"{said} {fate}.{f' Did you mean {meant}?' if meant else ''}"


def unread(entries: Iterable[Entry], reason: str = "only your own code can know what it is for") -> Iterator[str]:
    """For what no reader took, and yet looks as if it decided about loss."""
    endings = tuple(known.squashed(key) for key in known.TELLING[1:])
    for entry in entries:
        if known.squashed(entry.name).endswith(endings) or known.words(entry.name[-20:])[-1:] == ["acks"]:
            yield f"{entry.where}: {spoken(entry.name)} is not read: {reason}. If it reaches Kafka, give it with --set."


def _is_timing(key: str) -> bool:
    """Serializers and interceptors have keys of their own, and hardly any of them is about these."""
    return bool({"ms", "retries", "acks", "commit", "offset"} & set(known.words(key)))
