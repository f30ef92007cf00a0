"""Scenarios on RabbitMQ: the apps that settings pick, and the steps that can be played."""

from collections.abc import Iterator, Mapping

from kafka_lab.clients.profiles.profile import ClientConfig
from kafka_lab.errors import BadInput
from kafka_lab.scenarios import steps
from kafka_lab.scenarios.conditions import Count, State, keyword_of
from kafka_lab.scenarios.setup import BrokerRules

_PUBLISHERS = {
    "none": "publish_and_forget",
    "confirms": "publish_with_confirms",
    "transactions": "publish_in_transactions",
}
_TARGETS = ("broker-1", "brokers", "stopped", "producer", "producer-1", "consumer", "consumer-1")
_ABOUT_LOGS = (
    *(State.REPLICATED, State.NEW_LEADER, State.IN_SYNC, State.FLUSHED, State.EXPIRED, State.COMPACTED),
    *(State.COMMITTED, Count.SENT, Count.ISR, Count.IN_LOG, Count.REFUSED),
)


class RabbitMQRules(BrokerRules):
    page = "docs/rabbitmq.md"

    def complete(self, config: ClientConfig, own_apps: Mapping[str, str]) -> None:
        if config["queue.type"] == "quorum":
            config.imply("queue.durable", "true", "A quorum queue is always durable.")
            if config["queue.durable"] == "false":
                raise BadInput("queue.type=quorum needs queue.durable=true, because a quorum queue is always durable.")
        if config["app.consumers"] not in ("0", "1"):
            raise BadInput("On RabbitMQ the lab runs one consumer at a time, so app.consumers must be 0 or 1.")
        producer = _PUBLISHERS[str(config["producer.confirm"])]
        consumer = "ack_automatically" if config["consumer.auto.ack"] == "true" else "ack_after_work"
        if config["consumer.worker.thread"] == "true":
            if config["consumer.auto.ack"] == "true":
                raise BadInput(
                    "consumer.worker.thread=true needs consumer.auto.ack=false, because that app sends acks."
                )
            consumer = "work_in_a_thread"
        config.values |= {"app.producer": producer, "app.consumer": consumer, **own_apps}

    def check_step(self, step: steps.Step) -> None:
        for what in _for_kafka_only(step):
            raise BadInput(f"{what} has no meaning on RabbitMQ. {self.page} lists the steps that you can use.")


def _for_kafka_only(step: steps.Step) -> Iterator[object]:
    match step:
        case steps.DiskFault() | steps.Tombstone() | steps.AgeOffsets() | steps.SwitchClient():
            yield step.action
        case steps.Wait():
            yield from (keyword for keyword in map(keyword_of, step.conditions) if keyword in _ABOUT_LOGS)
        case steps.Send():
            yield from (
                option for option in ("keys", "oversize_every", "cancelled", "undecodable") if getattr(step, option)
            )
        case steps.LinkFault():
            yield from (option for option in ("broker", "request") if getattr(step, option))
            yield from {step.link} & {"replication", "controller", "cluster"}
        case steps.Stall(at="mid-batch"):
            yield step.at
        case steps.Start() | steps.Restart() if step.client:
            yield "client"
    yield from (target for target in step.targets if target not in _TARGETS)
    if isinstance(step, steps.Isolate) and step.nodes:
        yield "isolating a broker from its cluster"
