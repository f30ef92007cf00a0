"""What the parts of one worker share."""

from dataclasses import dataclass, field

from kafka_lab.clients.activity import Activity
from kafka_lab.clients.channel import Channel
from kafka_lab.clients.hazards import Hazards
from kafka_lab.clients.holding import Holding
from kafka_lab.clients.job import Job


@dataclass(frozen=True)
class Context:
    job: Job
    channel: Channel
    activity: Activity
    hazards: Hazards
    holding: Holding = field(default_factory=Holding)
