"""Where a crash map kills, given the visits that its first run saw."""

from kafka_lab.clients.protocol import Visit
from kafka_lab.runner.crashes import choose_kills, no_scenario
from kafka_lab.runner.plan import make_plan

LATEST = {"consumer.auto.offset.reset": "latest"}


def kills(batch, commit_every, background="", settings=None):
    """Of a line that runs before each of 60 messages is processed. The first 40 are there from the start."""
    handed = [min((done // batch + 1) * batch, 40) if done < 40 else 60 for done in range(60)]
    visits = [
        Visit("cell", 3, handed[done], done, 1, uncommitted=done % commit_every, in_background=background)
        for done in range(60)
    ]
    chosen = choose_kills(visits, make_plan(no_scenario("kafka"), settings))
    return [(kill.visit.done, position, *["late"][: kill.late]) for kill, position in chosen]


def test_the_second_batch_is_tried_at_its_start_middle_and_end():
    assert kills(20, 20) == kills(1, 1) == [(20, "start"), (30, "middle"), (39, "end")]


def test_an_app_s_own_batches_are_followed():
    assert kills(15, 15) == [(15, "start"), (22, "middle"), (29, "end")]


def test_the_point_with_the_most_uncommitted_work_is_tried_too():
    assert (29, "") in kills(1, 15) and (29, "") in kills(20, 15)


def test_work_in_the_background_adds_kills_at_the_ends_of_the_batch():
    late = [each for each in kills(20, 20, "auto-commit has run") if "late" in each]
    assert late == [(20, "start", "late"), (39, "end", "late")]


def test_under_latest_the_first_batch_is_tried_too():
    assert (0, "first") in kills(20, 20, settings=LATEST)


def test_the_kill_in_the_first_batch_comes_however_small_that_batch_is_this_time():
    after_each_batch = [Visit("cell", 3, count, count, 1) for count in (0, 20, 40, 60)]
    chosen = choose_kills(after_each_batch, make_plan(no_scenario("kafka"), LATEST))
    (first,) = [kill.visit for kill, position in chosen if position == "first"]
    assert [Visit("cell", 3, count, count, 1).is_at_or_after(first) for count in (0, 1, 7)] == [False, True, True]
