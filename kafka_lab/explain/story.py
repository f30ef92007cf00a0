"""One message's story in a few timed sentences. They come from the run's events, never from its scenario's name."""

from dataclasses import dataclass
from html import escape

from kafka_lab.errors import BadInput
from kafka_lab.explain.evidence import Evidence, Line
from kafka_lab.explain.exits import exceptions
from kafka_lab.explain.explainer import explainer_of
from kafka_lab.explain.headline import headline
from kafka_lab.explain.names import namer
from kafka_lab.ledger.ledger import Ledger


@dataclass(frozen=True, repr=False)
class Story:
    id: int
    headline: str
    lines: tuple[Line, ...]
    """Each has the seconds since the run began, and a sentence."""

    def __repr__(self) -> str:
        return "\n".join([self.headline, *(f"{t:7.2f} s  {sentence}" for t, sentence in self.lines)])

    def _repr_html_(self) -> str:
        cell = "text-align:left;vertical-align:top;padding:2px 12px 2px 0;font-size:14px;max-width:none"
        rows = "".join(
            f'<tr style="background:none"><td style="{cell};white-space:nowrap;opacity:.7">{t:.2f} s</td>'
            f'<td style="{cell}">{escape(sentence)}</td></tr>'
            for t, sentence in self.lines
        )
        table = f'<table style="margin:0;table-layout:auto">{rows}</table>'
        return f'<div class="tex2jax_ignore"><p><b>{escape(self.headline)}</b></p>{table}</div>'


def why(ledger: Ledger, id: int) -> Story:
    if isinstance(id, bool) or not hasattr(id, "__index__") or id not in ledger.messages:
        sent = f"ids run from {min(ledger.messages)} to {max(ledger.messages)}" if ledger.messages else "none was sent"
        raise BadInput(f"This run has no message {id!r}: {sent}.")
    evidence = Evidence(ledger, ledger.messages[id])
    explainer = explainer_of(ledger.started)
    lines = list(explainer.lines(evidence))
    lines = sorted([*lines, *exceptions(evidence, lines)], key=lambda line: line[0])
    told = headline(evidence, explainer)
    named = namer([told, *(sentence for _, sentence in lines)], ledger.workers)
    return Story(evidence.message.id, named(told), _without_repeats([(t, named(sentence)) for t, sentence in lines]))


def _without_repeats(lines: list[Line]) -> tuple[Line, ...]:
    """One crash can bear on a message in several ways, and is told once."""
    return tuple(dict.fromkeys(lines))
