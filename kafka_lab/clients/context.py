"""What the parts of one worker share."""

from dataclasses import dataclass, field

from kafka_lab.clients.activity import Activity
from kafka_lab.clients.channel import Channel
from kafka_lab.clients.faults import WorkerFaults
from kafka_lab.clients.holding import Holding
from kafka_lab.clients.job import Job


@dataclass(frozen=True)
class Context:
    job: Job
    channel: Channel
    activity: Activity
    faults: WorkerFaults
    holding: Holding = field(default_factory=Holding)
