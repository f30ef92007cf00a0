"""The allow-list: every setting that can reach a client, a topic or the cluster. None names an address or a class.

Keys go by their Java names where both clients have the setting.
"""

from dataclasses import dataclass
from typing import Literal

from kafka_lab.history.events import BROKERS
from kafka_lab.scenarios.apps import CONSUMER_APPS, PRODUCER_APPS, STAGE_APPS

Client = Literal["librdkafka", "java", "pika"]
CLIENTS: tuple[Client, ...] = ("librdkafka", "java")
"""Kafka's. RabbitMQ's is pika."""
EVERY_CLIENT: tuple[Client, ...] = (*CLIENTS, "pika")
SECTIONS = ("producer", "consumer", "topic", "queue", "cluster", "app")
MAX_MESSAGES = 200_000
INT = 2**31 - 1
LONG = 2**63 - 1
BOOLEAN = ("true", "false")
AUTOMATIC = "automatic"
_ON_BOTH = ("app.consumers", "app.batch", "app.work.ms", "app.message.bytes")


@dataclass(frozen=True)
class Setting:
    key: str
    """With its section: `producer.acks`."""
    values: tuple[str, ...] | range | None
    """The words or the numbers that it takes. None for a name."""
    defaults: tuple[str | None, str | None]
    """On librdkafka and on Java. None where that client lacks the setting."""
    help: str
    aliases: tuple[str, ...] = ()
    on_rabbitmq: str | None = None
    """Its default there. None for a setting that only Kafka has."""

    @property
    def section(self) -> str:
        return self.key.partition(".")[0]

    @property
    def name(self) -> str:
        return self.key.partition(".")[2]

    @property
    def on_kafka(self) -> bool:
        return self.defaults != (None, None)

    def default(self, client: Client) -> str | None:
        return self.on_rabbitmq if client == "pika" else self.defaults[CLIENTS.index(client)]


def _setting(
    key: str, values: tuple[str, ...] | range | None, defaults: object, help: str, aliases: str = ""
) -> Setting:
    pair = defaults if isinstance(defaults, tuple) else (defaults, defaults)
    first, second = (None if default is None else str(default) for default in pair)
    return Setting(key, values, (first, second), help, tuple(aliases.split()), first if key in _ON_BOTH else None)


def _rabbitmq(key: str, values: tuple[str, ...] | range, default: object, help: str, aliases: str = "") -> Setting:
    return Setting(key, values, (None, None), help, tuple(aliases.split()), str(default))


def _from(low: int, high: int = INT) -> range:
    return range(low, high + 1)


# One setting to two lines reads as a table, which the formatter would spread over seven.
# fmt: off
_ALL = (
    _setting("producer.acks", ("0", "1", "all"), "all",
             "Whose answer a send waits for: nobody's, the leader's, or every in-sync replica's.",
             "request.required.acks"),
    _setting("producer.retries", _from(0), INT,
             "How often the client sends a failed request again.", "message.send.max.retries"),
    _setting("producer.enable.idempotence", BOOLEAN, ("false", "true"),
             "Number each batch, so that the broker can drop a retry that it already has.", "idempotence"),
    _setting("producer.max.in.flight.requests.per.connection", _from(1, 1_000_000), (1_000_000, 5),
             "How many requests may await an answer on one connection.", "max.in.flight"),
    _setting("producer.linger.ms", _from(0, 900_000), 5,
             "How long a message may wait in the buffer for its batch to fill.", "queue.buffering.max.ms"),
    _setting("producer.batch.size", _from(1, 100_000_000), (1_000_000, 16384),
             "The bytes at which a batch is full."),
    _setting("producer.batch.num.messages", _from(1, 1_000_000), (10_000, None),
             "The messages at which a batch is full."),
    _setting("producer.compression.type", ("none", "gzip", "snappy", "lz4", "zstd"), "none",
             "How batches are compressed.", "compression.codec"),
    _setting("producer.delivery.timeout.ms", _from(1), (300_000, 120_000),
             "When the client gives a message up, however many retries are left.", "message.timeout.ms"),
    _setting("producer.request.timeout.ms", _from(1, 900_000), 30_000,
             "How long the leader may wait for its followers. In Java, also how long the client waits for an answer."),
    _setting("producer.socket.timeout.ms", _from(10, 300_000), (60_000, None),
             "How long the client waits for an answer."),
    _setting("producer.retry.backoff.ms", _from(1, 300_000), 100,
             "The pause before the first retry. It doubles with each one."),
    _setting("producer.retry.backoff.max.ms", _from(1, 300_000), 1000,
             "The longest pause between retries."),
    _setting("producer.queue.buffering.max.messages", _from(1), (100_000, None),
             "The messages that the buffer holds before produce() raises BufferError."),
    _setting("producer.buffer.memory", _from(1024, 200_000_000), (None, 33_554_432),
             "The bytes that the buffer holds before send() blocks."),
    _setting("producer.max.block.ms", _from(0), (None, 60_000),
             "How long send() may block before it fails."),
    _setting("producer.partitioner",
             ("consistent_random", "consistent", "murmur2_random", "murmur2", "fnv1a_random", "fnv1a", "random"),
             ("consistent_random", None),
             "How a key picks its partition. murmur2_random agrees with Java."),
    _setting("producer.transactional.id", None, "",
             "The name under which transactions are run and fenced. {worker} stands for the worker's own name."),
    _setting("producer.transaction.timeout.ms", _from(1000, 900_000), 60_000,
             "When the coordinator aborts a transaction that is still open."),

    _setting("consumer.enable.auto.commit", BOOLEAN, "true",
             "Let the client commit offsets by itself."),
    _setting("consumer.auto.commit.interval.ms", _from(1, 86_400_000), 5000,
             "How often it does so."),
    _setting("consumer.enable.auto.offset.store", BOOLEAN, ("true", None),
             "Mark a message as ready to commit when the app gets it, rather than when the app says so."),
    _setting("consumer.auto.offset.reset", ("earliest", "latest", "error"), "latest",
             "Where to start when the group has no offset, or its offset is no longer in the log."),
    _setting("consumer.isolation.level", ("read_committed", "read_uncommitted"), ("read_committed", "read_uncommitted"),
             "Whether messages of open and aborted transactions are read."),
    _setting("consumer.session.timeout.ms", _from(500, 1_800_000), 45_000,
             "How long the group waits for a silent member."),
    _setting("consumer.heartbeat.interval.ms", _from(10, 1_800_000), 3000,
             "How often a member says that it is alive."),
    _setting("consumer.max.poll.interval.ms", _from(500, 86_400_000), 300_000,
             "How long the app may go without polling before it has to leave the group."),
    _setting("consumer.max.poll.records", _from(1, 100_000), (None, 500),
             "The most records that one poll returns. Unless it is set, the lab sets it to what the app asks for."),
    _setting("consumer.group.protocol", ("classic", "consumer"), "classic",
             "Whether a member (classic) or the broker (consumer) assigns the partitions."),
    _setting("consumer.partition.assignment.strategy", ("range", "roundrobin", "cooperative-sticky"), "range",
             "How a classic group shares partitions out. Only cooperative-sticky lets members keep theirs meanwhile."),

    _setting("topic.partitions", _from(1, 12), 1,
             "How many logs the topic is split into.", "num.partitions"),
    _setting("topic.replication.factor", _from(1, len(BROKERS)), 3,
             "How many brokers keep each partition. The lab has three brokers.", "replicas default.replication.factor"),
    _setting("topic.min.insync.replicas", _from(1, 100), 1,
             "The fewest in-sync replicas with which acks=all writes are taken.", "min.isr"),
    _setting("topic.unclean.leader.election.enable", BOOLEAN, "false",
             "Let a replica that is behind become leader when no other is left.", "unclean.leader.election"),
    _setting("topic.flush.messages", _from(1, LONG), LONG,
             "Force the log to disk after this many messages.", "log.flush.interval.messages"),
    _setting("topic.flush.ms", _from(0, LONG), LONG,
             "Force the log to disk this often.", "log.flush.interval.ms"),
    _setting("topic.retention.ms", _from(-1, LONG), 604_800_000,
             "Delete segments this old, read or not. -1 keeps them.", "log.retention.ms"),
    _setting("topic.segment.ms", _from(1, LONG), 604_800_000,
             "Start a new segment file this often.", "log.roll.ms"),
    _setting("topic.cleanup.policy", ("delete", "compact", "compact,delete"), "delete",
             "Whether old messages go by age, or when their key has a newer one.", "log.cleanup.policy"),
    _setting("topic.max.message.bytes", _from(100, 10_000_000), 1_048_588,
             "The largest batch that the topic takes.", "message.max.bytes"),

    _setting("cluster.eligible.leader.replicas", BOOLEAN, "true",
             "Remember the replicas that left the ISR with everything acknowledged, so that they can still lead.",
             "eligible.leader.replicas.version elr"),

    _setting("app.producer", (AUTOMATIC, *PRODUCER_APPS), AUTOMATIC,
             "The producer's code. automatic is send_and_check, or with a transactional.id send_in_transactions."),
    _setting("app.consumer", (AUTOMATIC, *CONSUMER_APPS), AUTOMATIC,
             "The consumer's code. automatic is auto_commit, store_after_work or commit_after_work, as settings need."),
    _setting("app.stage", ("none", *STAGE_APPS), "none",
             "Code that reads an input topic and writes the topic that the consumer reads."),
    _setting("app.consumers", _from(0, 6), 1,
             "How many consumers run from the start. With 0, a step or the end of the run starts one."),
    _setting("app.group", ("consumer", "share"), "consumer",
             "The kind of group. A share group acknowledges each message, not a position."),
    _setting("app.batch", _from(1, 10_000), 20,
             "How many messages an app takes at a time."),
    _setting("app.work.ms", _from(0, 10_000), 0,
             "How long it takes to process one message."),
    _setting("app.message.bytes", _from(0, 500_000), 0,
             "Pad each message to this size."),
    _setting("app.keys", _from(0, MAX_MESSAGES), 0,
             "How many keys the messages take turns with. With 0 they have none."),
    _setting("app.order", ("key", "global"), "key",
             "Whether order is judged within each key, or across the whole topic."),
    _setting("app.rate", _from(1, 5000), 50,
             "Messages a second in free play."),

    _rabbitmq("producer.confirm", ("none", "confirms", "transactions"), "none",
              "How the publisher learns that the broker has a message: not at all, by a confirm, or by a commit."),
    _rabbitmq("producer.mandatory", BOOLEAN, "false",
              "Have the broker return a message that no queue takes, rather than drop it."),
    _rabbitmq("producer.persistent", BOOLEAN, "false",
              "Mark each message as one that a classic queue should write to disk (delivery_mode 2)."),
    _rabbitmq("queue.type", ("classic", "quorum"), "classic",
              "A quorum queue writes every message to a log on disk, which a cluster replicates."),
    _rabbitmq("queue.durable", BOOLEAN, "false",
              "Keep the queue itself through a restart of the broker."),
    _rabbitmq("consumer.auto.ack", BOOLEAN, "false",
              "Let the broker forget a message when it sends it, rather than when the app acknowledges it."),
    _rabbitmq("consumer.prefetch", _from(0, 65_535), 0,
              "How many unacknowledged messages a consumer may hold. 0 sets no limit.", "prefetch.count"),
)
# fmt: on

SETTINGS: dict[str, Setting] = {setting.key: setting for setting in _ALL}
