"""A run on Kafka."""

from kafka_lab.brokers.server import RunResources
from kafka_lab.runner.conditions import consumers, producers
from kafka_lab.runner.driver import BrokerDriver
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.snapshot import Snapshot, WaitStart
from kafka_lab.runtime.progress import Progress
from kafka_lab.runtime.waiting import Met
from kafka_lab.scenarios.conditions import State
from kafka_lab.scenarios.setup import Setup
from kafka_lab.supervisor import protocol

_ONE_REPLICA = {"topic.replication.factor": 1, "topic.min.insync.replicas": 1}


class KafkaDriver(BrokerDriver):
    safely_stored = State.REPLICATED
    stored = staticmethod(producers.stored)
    caught_up = staticmethod(consumers.caught_up)

    def begin(self, plan: Plan, progress: Progress) -> RunResources:
        plan.check_release(self._supervisor.release)
        setup = plan.setup
        self._supervisor.call(protocol.ChangeCluster(setup.for_the_brokers))
        extras = sorted({purpose for each in plan.setups for purpose in plan.extra_topics(each)})
        share_reset = setup["consumer.auto.offset.reset"] if setup["app.group"] == "share" else None
        return self._supervisor.call(protocol.Begin(plan.scenario.name, setup.given("topic"), extras, share_reset))

    def read_to_the_end(self, snapshot: Snapshot) -> Met:
        return consumers.at_the_end(snapshot)

    @classmethod
    def at_rest(cls, snapshot: Snapshot, since: WaitStart) -> Met:
        return cls.caught_up(snapshot)

    @staticmethod
    def without_broker_faults(setup: Setup) -> Setup:
        return setup if _ONE_REPLICA.keys() & setup.chosen.keys() else setup.changed(_ONE_REPLICA)
