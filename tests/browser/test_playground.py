"""The playground as a learner meets it: in JupyterLab, on the real cluster, read from the page alone."""

import re

import pytest
from playground_view import SOME, View
from playwright.sync_api import expect

LOST = re.compile(r"[1-9]\d* lost")
DUPLICATED = re.compile(r"[1-9]\d* duplicated")


@pytest.fixture
def play(notebook):
    return lambda arguments="": View(notebook(f"import kafka_lab as kl\nkl.playground({arguments})"))


@pytest.mark.full
def test_killing_the_leader_loses_messages_under_acks_1_and_none_under_acks_all(play):
    view = play().flowing()
    view.set("producer.enable.idempotence", "on")
    expect(view.notice).to_contain_text("Idempotence needs acks=all")
    expect(view.stands("producer.enable.idempotence")).to_have_text("off")

    view.press("Kill the leader")
    expect(view.place("lost")).to_contain_text("in the broker")
    view.flip("producer.acks", "all")
    view.press("Kill the leader")
    view.finish()

    expect(view.config("acks=1")).to_contain_text(LOST)
    expect(view.config("acks=all")).not_to_contain_text(LOST)
    expect(view.root.locator(".kl-story")).to_contain_text("was lost in the broker")
    expect(view.spans).to_have_text(["Kill the leader"] * 2)
    view.button("From the start").click()
    expect(view.count("lost")).to_have_text("0")


@pytest.mark.full
def test_a_lost_ack_is_duplicated_by_retries_unless_the_producer_is_idempotent(play):
    view = play("producer={'acks': 'all', 'retries': 0}").flowing()
    view.press("Lose an ack")
    expect(view.count("failed_but_delivered")).to_have_text(SOME)
    view.flip("producer.retries", "∞")
    view.press("Lose an ack")
    expect(view.place("duplicated")).to_contain_text("by the producer")
    view.flip("producer.enable.idempotence", "on")
    view.press("Lose an ack")
    view.finish()

    expect(view.config("retries=0, idempotence=off")).not_to_contain_text(DUPLICATED)
    expect(view.config("retries=∞, idempotence=off")).to_contain_text(DUPLICATED)
    expect(view.config("retries=∞, idempotence=on")).to_contain_text("0 lost, 0 duplicated")


@pytest.mark.full
def test_a_crash_loses_under_auto_commit_and_duplicates_without_it(play):
    view = play().flowing()
    view.press("Crash the consumer")
    expect(view.place("lost")).to_contain_text("in the consumer")
    view.flip("consumer.enable.auto.commit", "off")
    view.press("Crash the consumer")
    view.finish()

    expect(view.config("auto-commit=on")).to_contain_text(LOST)
    expect(view.config("auto-commit=off")).to_contain_text(DUPLICATED)
    expect(view.place("duplicated")).to_contain_text("by the consumer")


@pytest.mark.full
def test_dropped_requests_are_lost_under_acks_0_and_sent_again_by_either_client_under_acks_1(play):
    view = play("producer={'acks': 0}").flowing()
    view.press("Drop requests")
    expect(view.place("lost")).to_contain_text("in the producer")
    view.flip("producer.acks", "1")
    view.press("Drop requests")
    view.flip("client", "java")
    expect(view.root.locator("[data-worker]")).to_contain_text(["Java client", "Java client"])
    view.press("Drop requests")
    view.finish()

    expect(view.config("librdkafka, acks=0")).to_contain_text(LOST)
    for client in ("librdkafka", "java"):
        expect(view.config(f"{client}, acks=1")).not_to_contain_text(LOST)


@pytest.mark.full
def test_one_button_saves_the_run_as_a_scenario_beside_the_notebook(play, jupyter, tab):
    (mine := jupyter.root / "incident.yaml").write_text("mine")
    tab.set_viewport_size({"width": 1366, "height": 768})
    view = play().flowing()
    expect(view.root.locator(".kl-charts")).to_be_in_viewport(ratio=0.99)
    view.press("Lose an ack")
    view.button("Save as a scenario").click()
    expect(view.root.locator(".kl-waiting")).to_contain_text("Replay")
    expect(view.notice).to_contain_text("10 are duplicated by the producer")
    expect(view.notice).to_contain_text("incident-2.yaml")
    expect(view.button("Start")).to_be_enabled()
    assert "  # Lose an ack\n" in (jupyter.root / "incident-2.yaml").read_text() and mine.read_text() == "mine"


@pytest.mark.slow
def test_a_stranded_leader_loses_under_acks_all_unless_min_isr_is_2(play):
    view = play("producer={'acks': 'all'}, topic={'min.insync.replicas': 1}").flowing()
    view.press("Strand the leader")
    expect(view.place("lost")).to_contain_text("in the broker")
    view.flip("topic.min.insync.replicas", "2")
    view.press("Strand the leader")
    view.finish()

    expect(view.config("min ISR=1")).to_contain_text(LOST)
    expect(view.config("min ISR=2")).not_to_contain_text(LOST)


@pytest.mark.full
@pytest.mark.slow
def test_run_all_leaves_every_view_with_a_result_and_ready_to_go_again(notebook):
    page = notebook("import kafka_lab as kl\nkl.playground()", "kl.playground('leader-dies')")
    free, scripted = View(page, 0), View(page, 1)
    scripted.settled()
    expect(scripted.count("lost")).to_have_text("100")
    free.settled()
    expect(free.count("delivered")).to_have_text(SOME)
    expect(free.button("Start")).to_be_visible()
    expect(page.locator(".kl-static").nth(1)).to_contain_text("300 sent: 200 delivered once, 100 lost")
    expect(page.locator(".kl-static").nth(1)).to_be_hidden()

    scripted.set("producer.acks", "all")
    scripted.button("Run again with acks=all").click()
    expect(scripted.config("acks=all")).to_be_visible()
    expect(scripted.config("acks=1")).to_contain_text("100 lost")
    expect(scripted.count("lost")).to_have_text("0")


@pytest.mark.slow
def test_a_cell_that_runs_again_ends_its_old_view(notebook):
    page = notebook(
        "import kafka_lab as kl\nviews = globals().get('views', [])\nviews.append(kl.playground())\nviews[-1]",
        "import threading\n"
        "watchers = lambda: sum(thread.name == 'kafka-lab-playground_watch' for thread in threading.enumerate())\n"
        "[view.wait(100) for view in views[:-1]], watchers()",
    )
    View(page).flowing()
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(page.locator(".jp-OutputArea-executeResult").last).to_contain_text("([True], 1)")
    view = View(page).flowing()

    view.button("Pause").dblclick()
    expect(view.root.locator(".kl-status")).to_have_text("paused")
    view.press("Kill broker 3")
    expect(view.root.locator("[data-node='3']")).to_contain_text("killed")
    view.press("Heal everything")
    expect(view.button("Kill broker 3")).to_be_visible()
    view.finish()


@pytest.mark.slow
def test_the_buttons_hit_a_users_service(play):
    view = play('service="python-http"').flowing()
    expect(view.button("Send poison")).to_have_count(0)
    view.press("Crash it")
    view.button("Save as a scenario").click()
    expect(view.notice).to_contain_text("a scenario file cannot start one")
    view.button("announced").click()
    expect(view.count("lost")).to_have_text(SOME)
    view.finish()
    expect(view.spans.first).to_have_text("Crash it")
    expect(view.root).to_contain_text("killed before any broker had its record for orders.placed")
    view.button("stored").click()
    expect(view.count("lost")).to_have_text("0")
