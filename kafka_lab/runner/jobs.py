"""What one worker is told when it starts: its topics, its group and its client's settings."""

from dataclasses import dataclass
from pathlib import Path

from kafka_lab.clients.job import Job
from kafka_lab.clients.serialization import SerializedApp
from kafka_lab.history.events import role_of, seat_of
from kafka_lab.scenarios.setup import Setup
from kafka_lab.supervisor.client import RunResources

READS = {"stage": "input", "consumer": "main"}
"""By role, the purpose of the topic that it reads."""


@dataclass(frozen=True)
class Workplace:
    bootstrap_servers: str
    begun: RunResources
    database: Path

    def job(self, worker: str, app: SerializedApp, setup: Setup) -> Job:
        role, topics = role_of(worker), self.begun.topics
        reads = READS.get(role, "")
        writes = {"producer": "input" if "input" in topics else "main", "stage": "main"}.get(role, "")
        producer = setup.given("producer")
        transactional = producer.pop("transactional.id", "")
        if transactional and writes == "main":
            # A transactional.id outlives its run, and must not fence or abort anything in the next.
            producer["transactional.id"] = f"{topics['main']}-{transactional.replace('{worker}', seat_of(worker))}"
        return Job(
            worker=worker,
            app=app.payload,
            bootstrap_servers=self.bootstrap_servers,
            topics=topics,
            reads=topics.get(reads, ""),
            writes=topics.get(writes, ""),
            group=self.begun.groups.get(reads, ""),
            producer=producer,
            consumer=setup.given("consumer"),
            share=role == "consumer" and setup["app.group"] == "share",
            batch=setup.number("app.batch"),
            work_ms=setup.number("app.work.ms"),
            database=str(self.database),
            metrics=self.begun.metrics,
        )
