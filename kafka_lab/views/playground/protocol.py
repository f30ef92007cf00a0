"""What the kernel sends to the picture. scripts/make_docs.py turns these types into frontend/protocol.d.ts."""

from typing import Literal, TypedDict

from kafka_lab.explain.explainer import QueuePicture
from kafka_lab.history.events import NodeState, WorkerState
from kafka_lab.ledger.counts import Fate, Place
from kafka_lab.views.series import Timeline

Stretch = tuple[int, int, Fate, str, int]
"""Neighbouring messages that look alike: the first id, how many, their fate, a mark, and the times processed."""
Span = tuple[int, int, str]
"""From an offset, up to another, and what lies there."""
Phase = Literal["idle", "running", "live", "counting", "saving"]
"""Faults can be made only while a playground is `live`."""


class Tally(TypedDict):
    """The counts under one choice of settings."""

    label: str
    sent: int
    lost: int
    duplicated: int
    other: str
    """Any other harm, in words."""
    pressed: str
    """The fault buttons that were pressed under these settings."""


class Node(TypedDict):
    id: int
    state: NodeState
    cause: str


class Worker(TypedDict):
    slot: str
    role: str
    name: str
    state: WorkerState
    fault: str | None
    at: int | None
    client: str
    unanswered: int


class Fault(TypedDict):
    action: str
    link: str
    role: str
    text: str


class Replica(TypedDict):
    size: int
    end: int
    stored: list[Span]
    marks: list[Span]
    markers: list[Span]
    epochs: list[int]
    alone: int
    gone: list[Span]
    why_gone: str


class Lane(TypedDict):
    """One partition."""

    purpose: str
    topic: str
    """Only where a user's service has named it."""
    number: int
    leader: int
    epoch: int
    isr: list[int]
    hindered: bool
    high: int
    committed: int | None
    read_to: int
    lag: int | None
    readers: list[str]
    end: int
    replicas: dict[str, Replica]


class Service(TypedDict):
    http: bool
    unanswered: int


class Picture(TypedDict):
    t: float
    ended: bool
    counts: dict[str, int]
    places: list[tuple[Fate, Place, int]]
    total: Tally
    configs: list[Tally]
    """Empty until the settings have changed."""
    grid: list[Stretch]
    service: Service | None
    brokers: list[Node]
    queue: QueuePicture | None
    controller: Node | None
    workers: list[Worker]
    faults: list[Fault]
    lanes: list[Lane]


class Step(TypedDict):
    """A picture with its caption."""

    t: float | None
    text: str
    picture: Picture


class Story(TypedDict):
    id: int
    headline: str
    lines: list[tuple[float, str]]


class Runs(TypedDict):
    """A scenario's earlier runs, and the label that sets the present one apart from them."""

    earlier: list[Tally]
    label: str


class Button(TypedDict):
    label: str
    help: str


class Controls(TypedDict):
    question: str
    status: str
    phase: Phase
    start: str
    """The label of the button that starts a run."""
    paused: bool
    savable: bool
    """There is a run of free play to save as a scenario."""
    buttons: list[Button]
    busy: str
    """The action under way."""
    waiting: str
    """What the run is doing or waiting for."""
    done: int
    notice: str
    printed: tuple[str, str] | None
    """A heading, and what the app printed."""


class Switch(TypedDict):
    key: str
    section: str
    name: str
    help: str
    value: str
    kind: Literal["buttons", "list", "text"]
    choices: list[tuple[str, str]]
    """Each value with its label."""
    disabled: bool


class Switches(TypedDict):
    shown: list[Switch]
    more: list[Switch]


class PlaygroundState(TypedDict):
    """The traits of `Canvas`."""

    definitions: dict[str, str]
    live: Step
    steps: list[Step]
    story: Story | None
    timeline: Timeline | None
    runs: Runs
    controls: Controls
    switches: Switches


class SavedRun(TypedDict):
    """What a saved page holds."""

    definitions: dict[str, str]
    steps: list[Step]
    timeline: Timeline
    selected: int | None
    stories: dict[int, Story]
