"""From effective settings to the plan of a run: unknown values assumed, and long waits shortened.

Only settings of the lab's allow-list get this far, and only as the numbers and words that it takes.
"""

from collections.abc import Iterator

from kafka_lab.clients.registry import KAFKA_CLIENTS
from kafka_lab.config_check.configuration import Configuration
from kafka_lab.config_check.effective import IDEMPOTENCE
from kafka_lab.config_check.trials import BASELINE, TRIALS, UNCLEAN, FaultTrial, RunSettings
from kafka_lab.config_check.vocabulary import ACK_MODE, FAILURE_STRATEGY, OPTIONS
from kafka_lab.runner.plan import Plan, make_plan
from kafka_lab.runtime.releases import LATEST, Release
from kafka_lab.scenarios.settings import INT, SETTINGS
from kafka_lab.scenarios.setup import resolve
from kafka_lab.scenarios.values import in_section

_RISKY = {
    "producer": {"acks": "1", IDEMPOTENCE: "false"},
    "consumer": {
        "enable.auto.commit": "true",
        "enable.auto.offset.store": "true",
        "auto.offset.reset": "latest",
        "isolation.level": "read_uncommitted",
        FAILURE_STRATEGY: "ignore",
    },
    "topic": {"replication.factor": "1", "min.insync.replicas": "1", UNCLEAN: "true"},
}
"""What an unknown setting that decides about harm is tried as. The fix then tries the safe value."""
_LOOP_OF = {"ignore": "skip_failures", "delayed-retry-topic": "skip_failures", "dead-letter-queue": "dead_letter"}
_LONGEST = {"linger.ms": 200, "retry.backoff.ms": 1000, "retry.backoff.max.ms": 1000}
_LEFT_TO_THE_LAB = (*OPTIONS, "session.timeout.ms", "heartbeat.interval.ms", "max.poll.interval.ms", "max.poll.records")
_NOT_COMPARED = (
    *OPTIONS,
    "max.poll.records",
    "partition.assignment.strategy",
    "transactional.id",
    "enable.auto.offset.store",
)


def assumed(config: Configuration, section: str) -> dict[str, str]:
    """A value for each unknown setting that has a fallback or decides about harm. The others keep their defaults."""
    values, guesses = config.settings[section], {}
    transactional = section == "producer" and bool(values["transactional.id"].value)
    for key, value in values.items():
        if value.origin != "unknown":
            continue
        follows = key == IDEMPOTENCE and value.entry is None and not config.parts["producer"].why_partial
        if key == UNCLEAN and value.entry is None:
            guesses[key] = "false"  # Kafka's default. The verdict says that the other value was not tried.
        elif key in _RISKY[section] and not follows and not transactional and (key, value.guess) != ("acks", "0"):
            guesses[key] = _RISKY[section][key]
        elif value.guess is not None:
            guesses[key] = value.guess
    if "acks" in guesses and (values[IDEMPOTENCE].value or guesses.get(IDEMPOTENCE)) == "true":
        guesses["acks"] = "all"
    return guesses


def run_settings(config: Configuration, section: str) -> RunSettings:
    if section == "producer":
        setup = resolve(in_section(section, _passed(config, section)), config.client or KAFKA_CLIENTS[0])
        return {key.removeprefix("producer."): value for key, value in setup.effective.items()}
    known = {key: value.value for key, value in config.settings[section].items() if value.value is not None}
    transactions = {"transactions": "true"} if config.value("producer.transactional.id") else {}
    return known | assumed(config, section) | transactions


def plans_for(config: Configuration, release: Release = LATEST) -> list[tuple[FaultTrial, Plan]]:
    views = {section: run_settings(config, section) for section in config.settings}
    trials = [trial for trial in TRIALS if trial.section in views and trial.applies(views[trial.section])]
    return [(trial, plan_for(config, trial)) for trial in trials if trial.on(release)]


def plan_for(config: Configuration, trial: FaultTrial) -> Plan:
    ours = _passed(config, trial.section)
    settings: dict[str, object] = dict(trial.beneath)
    if trial.section == "consumer":
        view = run_settings(config, "consumer")
        ours |= {key: view[key] for key in ("enable.auto.commit", "auto.offset.reset")}
        if view["enable.auto.commit"] == "false":
            ours.pop("enable.auto.offset.store", None)
        elif config.parts["consumer"].commits_early and config.client == "java":
            settings["app.consumer"] = "commit_before_work"
        if FAILURE_STRATEGY in trial.cures:
            settings["app.consumer"] = _LOOP_OF[view[FAILURE_STRATEGY]]
        elif trial.crashes_consumer and (batch := _batch(view)):
            settings["app.batch"] = batch
    for section, values in (BASELINE | {trial.section: {**ours, **trial.needs}}).items():
        settings |= in_section(section, values)
    scenario = trial.scenario.model_copy(update={section: {} for section in BASELINE})
    if trial.crashes_consumer:  # The catalogue's sentence names a batch of 20.
        scenario = scenario.model_copy(update={"happens": "The consumer is killed while it processes a message."})
    return make_plan(scenario, settings, config.client or KAFKA_CLIENTS[0])


def _batch(view: RunSettings) -> str | None:
    """How many messages a Java consumer processes between two commits. librdkafka leaves that to the code."""
    if view.get(ACK_MODE) in ("record", "manual_immediate") and view["enable.auto.commit"] == "false":
        return "1"
    return _fitted("app", "batch", view["max.poll.records"]) if "max.poll.records" in view else None


def differences(config: Configuration, trial: FaultTrial, plan: Plan) -> Iterator[tuple[str, str, str]]:
    """Where the run has another value than the files: the key, theirs, and the run's."""
    for name, value in config.settings[trial.section].items():
        key = f"{trial.section}.{name}"
        shown = value.value is not None and name not in _NOT_COMPARED and (value.passed or name.endswith(".ms"))
        if shown and value.value != plan.setup[key] and (trial.section != "topic" or name in BASELINE["topic"]):
            yield key, value.value or "", plan.setup[key]


def _passed(config: Configuration, section: str) -> dict[str, str]:
    values = config.settings[section]
    passed = {key: value.value for key, value in values.items() if value.passed and value.value is not None}
    passed |= assumed(config, section)
    if section == "topic":
        passed = {key: passed[key] for key in BASELINE["topic"]}
        if int(passed["replication.factor"]) > 3:
            passed["min.insync.replicas"] = str(min(int(passed["min.insync.replicas"]), 2))
    if passed.pop("transactional.id", ""):
        passed[IDEMPOTENCE] = "true"
    clashes = passed.get("acks", "all") != "all" or passed.get("retries") == "0"
    if clashes and config.value(f"{section}.{IDEMPOTENCE}") == "true":
        passed[IDEMPOTENCE] = "false"  # Some versions of the Java client log the setting before they turn it off.
    fitted = {key: _fitted(section, key, value) for key, value in passed.items() if key not in _LEFT_TO_THE_LAB}
    return {key: value for key, value in fitted.items() if value is not None}


def _fitted(section: str, key: str, value: str) -> str | None:
    allowed = SETTINGS[f"{section}.{key}"].values
    if not isinstance(allowed, range):
        return value if value in (allowed or ()) else None
    number = INT if (key, value) == ("delivery.timeout.ms", "0") else int(float(value))  # To librdkafka, 0 is for ever.
    return str(max(allowed[0], min(number, allowed[-1], _LONGEST.get(key, number))))
