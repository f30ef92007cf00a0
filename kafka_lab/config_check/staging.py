"""From effective settings to the plan of a run: unknown values assumed, and long waits shortened.

Only settings of the lab's allow-list get this far, and only as the numbers and words that it takes.
"""

from collections.abc import Iterator

from kafka_lab.clients.profiles import KAFKA_CLIENTS
from kafka_lab.config_check.configuration import Configuration
from kafka_lab.config_check.effective import IDEMPOTENCE, Value
from kafka_lab.config_check.trials import BASELINE, Trial, View
from kafka_lab.runner.plan import Plan, make_plan
from kafka_lab.scenarios.settings import INT, SETTINGS
from kafka_lab.scenarios.setup import resolve

_COMMON = {
    "producer": {"acks": "1", IDEMPOTENCE: "false"},
    "consumer": {"enable.auto.commit": "true", "auto.offset.reset": "latest", "isolation.level": "read_uncommitted"},
    "topic": {"replication.factor": "1", "min.insync.replicas": "1", "unclean.leader.election.enable": "false"},
}
"""For an unknown value that decides about harm, one that is common in practice. Where it does harm, the fix
then tries the safe one."""
_LONGEST = {"linger.ms": 200, "retry.backoff.ms": 1000, "retry.backoff.max.ms": 1000}
_LEFT_TO_THE_LAB = ("session.timeout.ms", "heartbeat.interval.ms", "max.poll.interval.ms", "max.poll.records")
_NOT_COMPARED = ("max.poll.records", "partition.assignment.strategy", "transactional.id", "enable.auto.offset.store")


def client_of(reading: Configuration) -> str:
    return reading.client or KAFKA_CLIENTS[0]


def assumed(reading: Configuration, section: str) -> dict[str, str]:
    """A value for each unknown setting that has a fallback or decides about harm. The others keep their defaults."""
    values, found = reading.settings[section], {}
    transactional = section == "producer" and bool(values["transactional.id"].value)
    for key, value in values.items():
        if value.origin != "unknown":
            continue
        follows = key == IDEMPOTENCE and value.entry is None and not reading.parts["producer"].hidden
        if value.guess is not None:
            found[key] = value.guess
        elif key in _COMMON[section] and not follows and not transactional:
            found[key] = _COMMON[section][key]
    if section == "producer" and (values[IDEMPOTENCE].value or found.get(IDEMPOTENCE)) == "true" and "acks" in found:
        found["acks"] = "all"
    return found


def view_of(reading: Configuration, section: str) -> View:
    settings = _passed(reading, section)
    if section == "producer":
        effective = resolve(_in(section, settings), client_of(reading)).effective
        return {key.removeprefix("producer."): value for key, value in effective.items()}
    known = {key: value.value for key, value in reading.settings[section].items() if value.value is not None}
    transactions = {"transactions": "true"} if reading.value("producer.transactional.id") else {}
    return known | assumed(reading, section) | transactions


def plan_for(reading: Configuration, trial: Trial) -> Plan:
    scenario, client = trial.scenario, client_of(reading)
    sections = {name: dict(settings) for name, settings in BASELINE.items()}
    ours = sections[trial.section] = _passed(reading, trial.section) | dict(trial.needs)
    app = {}
    if trial.name == "retries-run-out":  # The lab's own short back-off would use the retries up sooner.
        sections["producer"] = {"retry.backoff.ms": "100", "retry.backoff.max.ms": "1000"} | ours
    if trial.name == "aborted-transaction":
        sections["producer"]["transactional.id"] = "check"
    if trial.section == "consumer":
        view = view_of(reading, "consumer")
        ours |= {"enable.auto.commit": view["enable.auto.commit"]}
        if trial.name == "offset-reset":
            ours["auto.offset.reset"] = view["auto.offset.reset"]
        if view["enable.auto.commit"] == "false":
            ours.pop("enable.auto.offset.store", None)
        elif reading.parts["consumer"].commits_early:
            app = {"app.consumer": "commit_before_work"}
    settings = {key: value for name, each in sections.items() for key, value in _in(name, each).items()}
    return make_plan(scenario.model_copy(update={name: {} for name in sections}), settings | app, client)


def differences(reading: Configuration, trial: Trial, plan: Plan) -> Iterator[tuple[str, str, str]]:
    """Where the run has another value than the files: the key, theirs, and the run's."""
    for name, value in reading.settings[trial.section].items():
        key = f"{trial.section}.{name}"
        shown = value.value is not None and name not in _NOT_COMPARED and (value.passed or name.endswith(".ms"))
        if shown and value.value != plan.setup[key] and (trial.section != "topic" or name in BASELINE["topic"]):
            yield key, value.value or "", plan.setup[key]


def _passed(reading: Configuration, section: str) -> dict[str, str]:
    values = reading.settings[section]
    found = {key: value.value for key, value in values.items() if value.passed and value.value is not None}
    found |= assumed(reading, section)
    if section == "topic":
        found = {key: found[key] for key in BASELINE["topic"]}
        if int(found["replication.factor"]) > 3:
            found["min.insync.replicas"] = str(min(int(found["min.insync.replicas"]), 2))
    if found.pop("transactional.id", ""):
        found[IDEMPOTENCE] = "true"
    if _is_idempotent_in_name_only(found, values.get(IDEMPOTENCE)):
        found[IDEMPOTENCE] = "false"
    fitted = {key: _fitted(section, key, value) for key, value in found.items() if key not in _LEFT_TO_THE_LAB}
    return {key: value for key, value in fitted.items() if value is not None}


def _is_idempotent_in_name_only(found: dict[str, str], idempotence: Value | None) -> bool:
    """Some versions of the Java client log the setting before they turn it off."""
    clashes = found.get("acks", "all") != "all" or found.get("retries") == "0"
    return clashes and idempotence is not None and idempotence.value == "true"


def _fitted(section: str, key: str, value: str) -> str | None:
    allowed = SETTINGS[f"{section}.{key}"].values
    if not isinstance(allowed, range):
        return value if value in (allowed or ()) else None
    number = INT if (key, value) == ("delivery.timeout.ms", "0") else int(float(value))  # To librdkafka, 0 is for ever.
    return str(max(allowed[0], min(number, allowed[-1], _LONGEST.get(key, number))))


def _in(section: str, settings: dict[str, str]) -> dict[str, str]:
    return {f"{section}.{key}": value for key, value in settings.items()}
