from timed_history import PRODUCER, failover, opening, read, stored, timed

from kafka_lab.history import events as ev
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views import series
from kafka_lab.views.series import plots


def test_lag_counts_what_still_waits_in_a_run_that_goes_on():
    history = timed(opening(), stored(range(80), 0), read(range(30), 0), ev.Caption(text="Later."))
    (trace,) = series.lag(Ledger.of(history))
    assert trace.points == [(0, 0), (0.5, 80), (1, 50), (1.5, 50)]


def test_the_plot_that_says_most_comes_first():
    refusal = [
        ev.ProduceRequested(worker=PRODUCER, broker=1),
        ev.ProduceRefused(worker=PRODUCER, broker=1, error="BUSY"),
    ]
    histories = {
        "Harm": failover(100),
        "Lag": timed(opening(), stored(range(80), 0), read(range(80), 0)),
        "Attempts": timed(opening(), refusal, refusal, refusal),
    }
    assert [plots(Ledger.of(history))["first"] for history in histories.values()] == list(histories)


def test_attempts_fill_their_plot_however_long_the_run_takes_to_settle():
    history = timed(opening(), [], ev.ProduceRequested(worker=PRODUCER, broker=1), *[ev.Caption(text="Later.")] * 20)
    assert series.end(series.attempts(Ledger.of(history))) == 1.1


def test_reordered_messages_are_plotted_as_harm():
    history = timed(opening(), stored([1, 0], 0), read([1, 0], 0), ev.Caption(text="Later."))
    assert series.harm(Ledger.of(history))[-1] == ("reordered", "reordered", "solid", [(0, 0), (1, 1), (1.5, 1)])
