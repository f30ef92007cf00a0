"""The sentences that a result opens with: what was tried and what was not, and then what came of it."""

from kafka_lab.config_check import plans
from kafka_lab.config_check.configuration import Configuration
from kafka_lab.config_check.findings import Finding
from kafka_lab.config_check.parts import SECTIONS
from kafka_lab.config_check.trials import HARMS, UNCLEAN
from kafka_lab.text import counted, listing


def scope(config: Configuration, tried: bool) -> str:
    done = [_title(config, section) for section in config.settings]
    named = {each.name for each in config.dropped}
    left = [f"a {section}" for section in SECTIONS if section not in config.settings and section not in named]
    left += [f"the {part.role} {part.name}" for part in config.not_picked]
    left += [each.title for each in config.dropped]
    left += ["unclean leader elections"] if tried and _assumes_clean_elections(config) else []
    left += [place for part in config.parts.values() for place in part.unseen]
    if lines := sum(len(each.not_understood) for each in config.found.coverage.files.values()):
        left.append(f"{counted(lines, 'line')} that the check does not understand")
    verb = "tried" if tried else "read"
    return f"{verb.title()}: {listing(done)}. Not {verb}: {listing(['your code', *left], most=8)}."


def outcome(config: Configuration, results: list[Finding] | None) -> str:
    if results is None:
        return "These are the effective settings. No fault was tried."
    findings = [each for each in results if each.harmed and each.harm in HARMS]
    certain = [each for each in findings if not each.assuming]
    if harms := {each.harm for each in certain or findings}:
        does = " and ".join(word for harm, word in (("lost", "lose"), ("duplicated", "duplicate")) if harm in harms)
        return f"These settings can {does} messages{'' if certain else ', if the unknown ones are as assumed'}."
    if any(each.doubt and not each.harmed for each in results):
        return "The check is not complete: a run was inconclusive."
    if config.dropped:
        return f"The check is not complete: it did not try {listing((each.title for each in config.dropped), most=3)}."
    return f"In {counted(len(results), 'fault')}, these settings lost and duplicated no more than the safe baseline."


def _title(config: Configuration, section: str) -> str:
    return "the broker's defaults for topics" if config.part_of(section).role == "broker" else f"the {section}"


def _assumes_clean_elections(config: Configuration) -> bool:
    return "topic" in config.settings and plans.assumed(config, "topic").get(UNCLEAN) == "false"
