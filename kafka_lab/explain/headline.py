"""A story's first sentence: the fate, its place, and the cause in a clause."""

from kafka_lab.explain import words
from kafka_lab.explain.evidence import Evidence
from kafka_lab.explain.explainer import Explainer
from kafka_lab.history import events as ev


def headline(evidence: Evidence, explainer: Explainer) -> str:
    message, verdict = evidence.message, evidence.message.verdict
    match verdict.fate, verdict.place:
        case "delivered", _:
            told = "was delivered once"
        case "duplicated", "producer":
            told = f"was duplicated by the producer: {explainer.cause(evidence)}"
        case "duplicated", _:
            once = "one of its records was" if _stored_more_than_once(evidence) else "it was stored once and"
            told = f"was duplicated by the consumer: {once} processed {words.times(len(message.processed))}"
        case "lost", place:
            told = f"was lost in the {place}: {explainer.cause(evidence)}"
        case "failed", _:
            told = "failed: it was not processed, and the app was told, so it can try again"
        case "discarded", _:
            told = f"was discarded on purpose: {_discarded(evidence)}"
        case _ if (ended := evidence.ledger.ended) and not ended.settled:
            reason = words.sentence(ended.reason) if ended.reason else ""
            told = f"is pending: the run did not settle, so its fate is unknown. {reason}"
        case _:
            told = f"is pending: {explainer.cause(evidence)}"
    marks = (
        (verdict.reordered, f"It came out of order, after message {message.overtaken_by}."),
        (verdict.failed_but_delivered, "Yet the app was told that it had failed."),
        (verdict.aborted_but_processed, "It was processed although its transaction was aborted."),
        (verdict.effects_repeated, f"The stage's effect outside Kafka happened {words.times(message.stage_effects)}."),
    )
    return " ".join([words.sentence(f"Message {message.id} {told}"), *(text for marked, text in marks if marked)])


def _stored_more_than_once(evidence: Evidence) -> bool:
    return max(len(evidence.copies_in(evidence.ledger.topic)), len(evidence.own(ev.Published, "producer"))) > 1


def _discarded(evidence: Evidence) -> str:
    if evidence.message.rejected:
        return "the consumer rejected it"
    if evidence.copies_in(evidence.topics.get("dead-letters", "")):
        return "the consumer put it in the dead-letter topic, where it can still be read"
    if any(copy.compacted for copy in evidence.copies):
        return "compaction keeps only the newest message of each key"
    return "the app aborted its transaction"
