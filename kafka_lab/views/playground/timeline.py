"""The plots under the picture, for assets/timeline.js."""

from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views import series
from kafka_lab.views.playground.logs import Json

NOTABLE_LAG = 50
NOTABLE_REFUSALS = 3


def plots(ledger: Ledger) -> Json:
    """`first` names the plot that says most about this run."""
    harm = [trace for trace in series.harm(ledger) if trace.name != "failed" or any(y for _, y in trace.points)]
    lag, attempts, strikes = series.lag(ledger), series.attempts(ledger), series.strikes(ledger)
    refusals = sum(len(trace.points) for trace in attempts if trace.style == "x")
    found = {"Harm": ("messages", harm), "Lag": ("messages stored and not yet processed", lag)}
    if refusals:
        found["Attempts"] = ("ms of back-off before each request", attempts)

    counts, first = ledger.counts(), "Harm"
    if not (ledger.started.free_play or counts.lost or counts.duplicated or counts.reordered):
        if refusals >= NOTABLE_REFUSALS:
            first = "Attempts"
        elif not counts.failed and max(y for _, y in lag[0].points) >= NOTABLE_LAG:
            first = "Lag"
    return {
        "plots": [
            {"name": name, "unit": unit, "end": series.end(traces), "traces": [trace._asdict() for trace in traces]}
            for name, (unit, traces) in found.items()
        ],
        "first": first,
        "strikes": [strike._asdict() for strike in strikes],
    }
