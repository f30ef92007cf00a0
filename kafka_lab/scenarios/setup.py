"""What a choice of settings comes to on one client: its defaults, what it implies, and what the lab adds."""

from collections.abc import Mapping
from dataclasses import dataclass

from kafka_lab.errors import BadInput
from kafka_lab.scenarios import rabbitmq
from kafka_lab.scenarios.conflicts import check_conflicts
from kafka_lab.scenarios.settings import AUTOMATIC, SETTINGS, Client
from kafka_lab.scenarios.values import DEFAULT, clean

IDEMPOTENCE = "producer.enable.idempotence"
IN_FLIGHT = "producer.max.in.flight.requests.per.connection"
SESSION_MS = 7000
"""As in production, a consumer's session outlasts a broker's failover, during which heartbeats can go unanswered."""

_BACK_OFFS = {
    f"{section}.{name}": value
    for section in ("producer", "consumer")
    for name, value in (
        ("reconnect.backoff.ms", "50"),
        ("reconnect.backoff.max.ms", "200"),
        ("retry.backoff.ms", "50"),
        ("retry.backoff.max.ms", "200"),
    )
}
_QUICK: dict[Client, dict[str, str]] = {
    "librdkafka": {
        # Left alone, metadata would expire after three refresh intervals. A refresh that waits for a frozen broker
        # would then cut a client off from a healthy leader, so both keep the age that a stock client has.
        "producer.metadata.max.age.ms": "900000",
        "consumer.metadata.max.age.ms": "900000",
        "producer.topic.metadata.refresh.interval.ms": "500",
        "producer.socket.nagle.disable": "true",
        "consumer.topic.metadata.refresh.interval.ms": "500",
        "consumer.fetch.wait.max.ms": "50",
        "consumer.fetch.error.backoff.ms": "50",
        "consumer.fetch.queue.backoff.ms": "50",
    },
    "java": {
        "producer.metadata.max.age.ms": "500",
        "producer.metadata.recovery.strategy": "none",
        "consumer.metadata.max.age.ms": "500",
        "consumer.metadata.recovery.strategy": "none",
        "consumer.fetch.max.wait.ms": "50",
    },
}
_INSTEAD = {
    "consumer.max.poll.records": "app.batch",
    "producer.buffer.memory": "producer.queue.buffering.max.messages",
    "producer.queue.buffering.max.messages": "producer.buffer.memory",
    "producer.socket.timeout.ms": "producer.request.timeout.ms",
    "producer.batch.num.messages": "producer.batch.size",
}


@dataclass(frozen=True)
class Setup:
    client: Client
    chosen: dict[str, str]
    effective: dict[str, str]
    implied: dict[str, str]
    """For a setting that another one changed, a sentence that says so."""
    lab: dict[str, str]
    own_apps: frozenset[str] = frozenset()
    """The roles whose code the learner supplies."""

    def __getitem__(self, key: str) -> str:
        """One that this client lacks reads as its default elsewhere: on RabbitMQ, no stage and no share group."""
        if key in self.effective:
            return self.effective[key]
        return next(each for each in (*SETTINGS[key].defaults, SETTINGS[key].on_rabbitmq) if each is not None)

    def number(self, key: str) -> int:
        return int(self[key])

    def given(self, section: str) -> dict[str, str]:
        """What is really passed on, without the section's prefix. The client works out the rest for itself."""
        prefix = f"{section}."
        passed = self.lab | self.chosen
        return {key.removeprefix(prefix): value for key, value in passed.items() if key.startswith(prefix)}

    def changed(self, settings: Mapping[str, object], client: Client | None = None) -> "Setup":
        """On another client, the settings that it lacks are left behind."""
        client = client or self.client
        kept = {key: value for key, value in self.chosen.items() if SETTINGS[key].default(client) is not None}
        return resolve(kept | clean(settings), client, self.own_apps)


def resolve(settings: Mapping[str, object], client: Client, own_apps: frozenset[str] = frozenset()) -> Setup:
    """Raises BadInput for whatever the client would refuse, so that no run has to start in order to find out."""
    chosen = {key: value for key, value in clean(settings).items() if value != DEFAULT}
    for key in chosen:
        if SETTINGS[key].default(client) is None:
            raise BadInput(_lacks(client, key))
    defaults = {key: default for key, setting in SETTINGS.items() if (default := setting.default(client)) is not None}
    yours = {f"app.{role}": "your own" for role in own_apps}
    if client == "pika":
        return Setup(client, chosen, *rabbitmq.resolve(chosen, defaults, yours), {}, own_apps)
    lab = {key: value for key, value in _lab_settings(chosen, client).items() if key not in chosen}
    effective = defaults | {key: value for key, value in lab.items() if key in SETTINGS} | chosen
    implied = {}
    for key, value, why in _implications(chosen, effective, client):
        if key not in chosen and effective[key] != value:
            effective[key], implied[key] = value, why
    effective |= _apps(effective) | yours
    check_conflicts(chosen, effective, client)
    return Setup(client, chosen, effective, implied, lab, own_apps)


def _lacks(client: Client, key: str) -> str:
    if client == "pika":
        nearest = rabbitmq.COUNTERPARTS.get(key)
        hint = f"Its nearest there is {nearest}." if nearest else "docs/rabbitmq.md lists the settings that it has."
        return f"{key} is a setting for Kafka, and this scenario runs on RabbitMQ. {hint}"
    if not SETTINGS[key].on_kafka:
        return f"{key} is a setting for RabbitMQ, and this scenario runs on Kafka."
    instead = f" Its nearest there is {_INSTEAD[key]}." if key in _INSTEAD else ""
    return f"The {client} client has no setting {key}.{instead}"


def _lab_settings(chosen: dict[str, str], client: Client) -> dict[str, str]:
    lab = _BACK_OFFS | _QUICK[client] | {"consumer.auto.offset.reset": "earliest"}
    if "producer.retry.backoff.ms" in chosen:
        del lab["producer.retry.backoff.max.ms"]
    if chosen.get("consumer.group.protocol") != "consumer" and chosen.get("app.group") != "share":
        heartbeat = int(chosen.get("consumer.heartbeat.interval.ms", 0))
        longest = min(SESSION_MS, int(chosen.get("consumer.max.poll.interval.ms", SESSION_MS)))
        session = int(chosen.get("consumer.session.timeout.ms", max(longest, 3 * heartbeat)))
        lab["consumer.session.timeout.ms"] = str(session)
        lab["consumer.heartbeat.interval.ms"] = str(min(300, session // 3))
    if "compact" in chosen.get("topic.cleanup.policy", ""):
        lab["topic.min.cleanable.dirty.ratio"] = "0"
    return lab


def _implications(chosen: dict[str, str], effective: dict[str, str], client: Client) -> list[tuple[str, str, str]]:
    found = []
    transactional = bool(effective["producer.transactional.id"])
    if transactional:
        found.append((IDEMPOTENCE, "true", "A transactional.id turns idempotence on."))
    if client == "librdkafka":
        if transactional or chosen.get(IDEMPOTENCE) == "true":
            found.append((IN_FLIGHT, "5", "Idempotence limits the requests in flight to 5."))
        if transactional:
            timeout = effective["producer.transaction.timeout.ms"]
            found.append(("producer.delivery.timeout.ms", timeout, "It cannot outlast the transaction's timeout."))
    elif not transactional:
        if effective["producer.acks"] != "all":
            found.append((IDEMPOTENCE, "false", f"acks={effective['producer.acks']} silently turned idempotence off."))
        elif effective["producer.retries"] == "0":
            found.append((IDEMPOTENCE, "false", "retries=0 silently turned idempotence off."))
    if client == "java":
        least = int(effective["producer.linger.ms"]) + int(effective["producer.request.timeout.ms"])
        if least > int(effective["producer.delivery.timeout.ms"]):
            found.append(("producer.delivery.timeout.ms", str(least), "It must cover linger.ms and one request."))
    return found


def _apps(effective: dict[str, str]) -> dict[str, str]:
    transactional = effective["producer.transactional.id"] and effective["app.stage"] == "none"
    if effective["app.group"] == "share":
        consumer = "release_failures"
    elif effective.get("consumer.enable.auto.offset.store") == "false":
        consumer = "store_after_work"
    elif effective["consumer.enable.auto.commit"] == "false":
        consumer = "commit_after_work"
    else:
        consumer = "auto_commit"
    apps = {"app.producer": "send_in_transactions" if transactional else "send_and_check", "app.consumer": consumer}
    return {key: app for key, app in apps.items() if effective[key] == AUTOMATIC}
