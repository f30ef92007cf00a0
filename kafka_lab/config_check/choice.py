"""Of the parts in the files, the one producer, consumer, topic and broker to try, and the client to try them on."""

from dataclasses import replace

from kafka_lab.clients.registry import PROFILES
from kafka_lab.config_check.parts import CLIENT_ROLES, Part, Role, entries_of
from kafka_lab.config_check.vocabulary import ALIASES, DECISIVE_KEYS, FAILURE_STRATEGY, only_for
from kafka_lab.errors import BadInput
from kafka_lab.text import listing

_COMPARED = {*DECISIVE_KEYS, FAILURE_STRATEGY, "replication.factor", "transactional.id", "retries"}
_COMPARED |= {"delivery.timeout.ms", "max.in.flight.requests.per.connection"}
"""The settings that a finding or a caution depends on."""


def candidates_in(parts: list[Part]) -> list[Part]:
    """Connection settings alone stand for a client on its defaults only when nothing says more."""
    described = {part.role for part in parts if not part.connection_only}
    clients = bool(described & set(CLIENT_ROLES))
    return [
        part
        for part in parts
        if not part.connection_only
        or (part.role not in described and (part.role == "broker" or bool(part.why_partial)))
        or (part.role != "broker" and not clients and not (described and part.style == "loose"))
    ]


def is_picked(part: Part, picks: tuple[str, ...]) -> bool:
    names = {part.name.lower(), *part.name.lower().split("/")}
    return any(pick.lower() in names or pick.lower().endswith(f"/{part.name}") for pick in picks)


def choose(role: Role, parts: list[Part], picks: tuple[str, ...], warnings: list[str]) -> Part | None:
    ours = [part for part in parts if part.role == role]
    candidates = [part for part in ours if is_picked(part, picks)] or ours
    if len(candidates) < 2:
        return candidates[0] if candidates else None
    names = [part.name for part in candidates]
    if len(set(names)) < len(names) and role != "topic":  # Files of one name, in different directories.
        names = [part.entries[0].source.name if part.entries else part.name for part in candidates]
    if all(is_alike(part, candidates[0]) for part in candidates):
        if role != "broker" and len(set(names)) > 1:
            warnings.append(
                f"The {role}s {listing(names)} have the same settings for delivery. The first stands for all."
            )
        return candidates[0]
    keys = [key for part in candidates for key in {entry.key for entry in part.entries}]
    files = {part.entries[-1].source.name for part in candidates if part.entries}
    fit = len(set(names)) == 1 if role == "topic" else len(set(keys)) == len(keys) and len(files) == len(candidates)
    if fit and all(part.mergeable for part in candidates):
        if role != "topic":
            warnings.append(
                f"{listing(names)} share no key, and were read as one {role}. To check only one, use --pick."
            )
        client = next((part for part in candidates if part.client), candidates[-1])
        entries = entries_of(candidates)
        both = [warning for part in candidates for warning in part.warnings]
        last = next((part for part in candidates if part.style == "loose"), candidates[-1])
        return replace(
            last,
            entries=entries,
            client=client.client,
            because=client.because,
            shared=True,
            warnings=both,
            merged=tuple(candidates),
        )
    how = "Choose one with --pick NAME" if len({part.name for part in candidates}) > 1 else "Check one file at a time"
    raise BadInput(f"There are {len(candidates)} {role}s with different settings: {listing(names, most=40)}. {how}.")


def is_alike(one: Part, other: Part) -> bool:
    return _comparable(one) == _comparable(other)


def _comparable(part: Part) -> object:
    values = {key: value for key, (value, _) in part.presets.items()}
    values |= {ALIASES.get(each.key, each.key): each.value for each in (*part.entries, *part.options.values())}
    values = {
        key: "all" if (key, value) == ("acks", "-1") else value and value.strip()
        for key, value in values.items()
        if key in _COMPARED and (part.role not in CLIENT_ROLES or only_for(key) == part.role or key == FAILURE_STRATEGY)
    }
    if values.get("transactional.id"):
        values["transactional.id"] = "set"
    return values, part.client, bool(part.why_partial)


def client_for(parts: list[Part], all_parts: list[Part], asked: str | None) -> tuple[str | None, str]:
    if not parts:
        return asked, "given with --client" if asked else "no file describes a client"
    certain = {part.client: part for part in parts if part.certain and part.client}
    if len({part.client for part in parts if part.client and (part.certain or part.framework)}) > 1:
        raise BadInput("The producer and the consumer use different clients. Check them one at a time.")
    for client, part in certain.items():
        if asked not in (None, client):
            raise BadInput(f"The {part.role} runs on {PROFILES[client].title}: {part.because}. Leave --client out.")
        return client, part.because
    if asked:
        return asked, "given with --client"
    if stand_in := next((part for part in parts if part.framework == "python" and part.client), None):
        return stand_in.client, stand_in.because
    evidence = parts + [part for part in all_parts if part.connection_only and part.style == "exact"]
    likely = {part.client: part.because for part in evidence if part.client}
    strange = next((part.because for part in parts if part.because and not part.client), "")
    if len(likely) == 1 and not strange:
        return next(iter(likely.items()))
    raise BadInput(
        f"The files do not show which client to try{strange and f': {strange}'}. The two have different "
        "defaults, so say it with --client java, or with --client librdkafka for confluent-kafka, .NET and kcat."
    )
