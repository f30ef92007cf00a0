"""`run`, `compare` and `crash_map`: play on the real cluster, with progress on screen, and return the results."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from math import prod
from os import PathLike
from typing import Any

from kafka_lab.clients.registry import PROFILES
from kafka_lab.errors import BadInput
from kafka_lab.history.brokers import BROKERS, KAFKA
from kafka_lab.runner.crashes import CrashRuns, crash_plan, no_scenario
from kafka_lab.runner.plan import Plan, make_plan
from kafka_lab.runner.run import Run
from kafka_lab.runtime.progress import Progress
from kafka_lab.scenarios import library
from kafka_lab.scenarios.model import Scenario
from kafka_lab.scenarios.values import clean, clean_value, find, flat
from kafka_lab.supervisor import client as supervisor
from kafka_lab.views.comparison import Comparison, Row
from kafka_lab.views.crash_map import CrashMap
from kafka_lab.views.progress import progress_display, stoppable, with_title
from kafka_lab.views.report import Report

Settings = Mapping[str, object]
App = Callable[..., object]
Name = str | PathLike[str] | Scenario

MOST_RUNS = 200
_OPTIONS = ("client", "claim", "producer_app", "consumer_app")
"""What `compare` can vary besides settings."""


def run(
    scenario: Name,
    *,
    producer: Settings | None = None,
    consumer: Settings | None = None,
    topic: Settings | None = None,
    queue: Settings | None = None,
    cluster: Settings | None = None,
    app: Settings | None = None,
    client: str | None = None,
    producer_app: App | None = None,
    consumer_app: App | None = None,
    claim: str | None = None,
) -> Report:
    """Plays a scenario, by its name or its file, and waits until it has settled.

    The mappings change the scenario's settings: `producer={"acks": "all"}`. Kafka's `client` is librdkafka or java.
    `producer_app(producer, source)` and `consumer_app(consumer, process)` run your own code in place of the lab's.
    `claim` names one of the scenario's claims, whose settings and steps then apply, under yours.
    """
    settings = flat(producer=producer, consumer=consumer, topic=topic, queue=queue, cluster=cluster, app=app)
    options = {"client": client, "claim": claim, "producer_app": producer_app, "consumer_app": consumer_app}
    plan = _plan(scenario, settings | options)
    with progress_display() as progress:
        return play(plan, progress)


def compare(
    scenarios: Name | Sequence[Name],
    vary: Mapping[str, object] | None = None,
    *,
    producer: Settings | None = None,
    consumer: Settings | None = None,
    topic: Settings | None = None,
    queue: Settings | None = None,
    cluster: Settings | None = None,
    app: Settings | None = None,
    client: str | None = None,
    producer_app: App | None = None,
    consumer_app: App | None = None,
) -> Comparison:
    """Plays each scenario with each combination in `vary`. All are checked before the first run starts.

    `vary` gives a setting its values, as in `{"producer.acks": [0, 1, "all"]}`, or names bundles of settings, as in
    `{"fast": {"producer.acks": 0}, "safe": {"producer.acks": "all"}}`. `client`, `claim`, `producer_app` and
    `consumer_app` can stand where a setting does. The other arguments are those of `run`, and apply to every run.
    """
    named: Sequence[Any] = scenarios if isinstance(scenarios, list | tuple) else [scenarios]
    loaded = [library.load(scenario) for scenario in named]
    if not loaded or len({scenario.name for scenario in loaded}) < len(loaded):
        raise BadInput("compare takes one or more scenarios, each with a name of its own.")
    common: dict[str, object] = {}
    common |= flat(producer=producer, consumer=consumer, topic=topic, queue=queue, cluster=cluster, app=app)
    common |= {"client": client, "producer_app": producer_app, "consumer_app": consumer_app}
    axes = _axes({} if vary is None else vary)
    if (count := len(loaded) * prod(map(len, axes))) > MOST_RUNS:
        raise BadInput(
            f"That makes {count:,} runs, and a comparison takes at most {MOST_RUNS}. "
            "Compare fewer settings or values at a time."
        )
    plans = []
    for scenario, combination in product(loaded, product(*axes)):
        label = ", ".join(name for name, _ in combination) or "its own settings"
        choices = common | {key: value for _, bundle in combination for key, value in bundle.items()}
        try:
            plans.append((scenario.name, label, _plan(scenario, choices)))
        except BadInput as error:
            raise BadInput(f"{scenario.name} cannot run with {label}. {error}") from None
    release = supervisor.release()
    for *_, plan in plans:
        plan.check_release(release)
    with progress_display() as progress:
        return Comparison(
            [
                Row(name, label, play(plan, with_title(progress, f"{name} with {label}", number, len(plans))))
                for number, (name, label, plan) in enumerate(plans)
            ]
        )


def crash_map(
    scenario: Name | None = None,
    *,
    producer: Settings | None = None,
    consumer: Settings | None = None,
    topic: Settings | None = None,
    queue: Settings | None = None,
    cluster: Settings | None = None,
    app: Settings | None = None,
    client: str | None = None,
    producer_app: App | None = None,
    consumer_app: App | None = None,
    claim: str | None = None,
) -> CrashMap:
    """Kills an app just before each line that it reaches, and shows what each kill loses or repeats.

    The arguments are those of `run`. A scenario gives only its settings, and none is needed. The apps that you give are
    mapped. With none, that is the lab's consumer, or the lab's producer if `app` names only that.
    """
    if callable(scenario):
        raise BadInput("Say which app this is: crash_map(consumer_app=...) or crash_map(producer_app=...).")
    if scenario is None:
        scenario = no_scenario(_broker_for(client, queue))
    settings = flat(producer=producer, consumer=consumer, topic=topic, queue=queue, cluster=cluster, app=app)
    options = {"client": client, "claim": claim, "producer_app": producer_app, "consumer_app": consumer_app}
    plan = _plan(scenario, settings | options)
    named = [role for role in ("producer", "consumer") if f"app.{role}" in settings]
    plan = crash_plan(plan, list(plan.own_apps) or named or ["consumer"])
    with progress_display() as progress:
        runs = CrashRuns(plan, progress)
        with stoppable(runs):
            return CrashMap(runs.play())


def play(plan: Plan, progress: Progress) -> Report:
    running = Run(plan, progress=progress)
    with stoppable(running):
        return Report(running.play(), running.history)


def _broker_for(client: str | None, queue: Settings | None) -> str:
    if queue is not None:
        return next(name for name, broker in BROKERS.items() if broker.destination == "queue")
    return PROFILES[client].broker if client in PROFILES else KAFKA.name


def _plan(scenario: Name, choices: Mapping[str, Any]) -> Plan:
    settings = {key: value for key, value in choices.items() if key not in _OPTIONS}
    return make_plan(scenario, settings=settings, **{key: choices[key] for key in _OPTIONS if key in choices})


def _axes(vary: Mapping[str, object]) -> list[list[tuple[str, dict[str, object]]]]:
    """Each axis is a list of labelled bundles. The named bundles together make one."""
    if not isinstance(vary, Mapping):
        raise BadInput(f'What to vary is a mapping, such as {{"producer.acks": [0, 1, "all"]}}, not {vary!r}.')
    bundles = [(str(name), _bundle(bundle)) for name, bundle in vary.items() if isinstance(bundle, Mapping)]
    axes = [bundles] if bundles else []
    for key, values in vary.items():
        if isinstance(values, Mapping):
            continue
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise BadInput(f"{key} needs a list of values to compare, such as [{values!r}].")
        axis = [
            (_label(key, value), _bundle({key: value})) for _, value in zip(range(MOST_RUNS + 1), values, strict=False)
        ]
        if not axis or len({label for label, _ in axis}) < len(axis):
            raise BadInput(f"{key} needs one or more values to compare, each different from the others.")
        axes.append(axis)
    varied = [key for axis in axes for key in {key for _, bundle in axis for key in bundle}]
    if twice := next((key for key in varied if varied.count(key) > 1), None):
        raise BadInput(f"{twice} is varied twice. Keep it in one place.")
    return axes


def _bundle(choices: Mapping[str, object]) -> dict[str, object]:
    options = {key: value for key, value in choices.items() if key in _OPTIONS}
    return options | clean({key: value for key, value in choices.items() if key not in _OPTIONS})


def _label(key: str, value: object) -> str:
    if key in _OPTIONS:
        return str(getattr(value, "__name__", value))
    setting = find(key)
    text = "unlimited" if value == "unlimited" else clean_value(setting, value)
    return text if setting.key in ("app.producer", "app.consumer", "app.stage") else f"{setting.name}={text}"
