import pytest
from playwright.sync_api import expect
from timed_history import failover, opening, timed

from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views.page import page


@pytest.fixture
def show(tab, tmp_path):
    def show(history):
        file = tmp_path / "run.html"
        file.write_text(page(Ledger.of(history)), encoding="utf-8")
        tab.context.set_offline(True)
        tab.goto(file.as_uri())
        expect(tab.locator(".kl-grid")).to_be_visible()
        return file

    return show


def test_a_page_steps_through_its_run_offline(tab, show):
    show(failover())
    lost, caption = tab.locator("[data-count=lost]"), tab.locator(".kl-caption")
    expect(lost).to_have_text("10")
    expect(tab.locator(".kl-story")).to_contain_text("Message 10 was lost")
    tab.get_by_role("button", name="From the start").click()
    for text in ("0 to 9", "Watch", "is held", "10 to 19", "killed"):
        tab.get_by_role("button", name="Next").click()
        expect(caption).to_contain_text(text)
    expect(lost).to_have_text("0")
    expect(tab.locator(".kl-faults")).to_contain_text("replication is held")
    expect(tab.get_by_role("img", name="Broker 1 holds 20 records; 10 that no other broker has")).to_be_visible()
    tab.keyboard.press("Enter")
    expect(lost).to_have_text("10")
    tab.get_by_role("button", name="Back").click()
    expect(lost).to_have_text("0")


def test_a_message_is_chosen_by_mouse_key_or_number(tab, show):
    show(failover())
    story = tab.locator(".kl-story b")
    tab.locator(".kl-grid").click(position={"x": 5, "y": 5})
    expect(story).to_contain_text("Message 0 ")
    for key, id in (("ArrowRight", 1), ("PageDown", 10), ("End", 29)):
        tab.keyboard.press(key)
        expect(story).to_contain_text(f"Message {id} ")
    tab.get_by_role("spinbutton").fill("17")
    expect(story).to_contain_text("Message 17 was lost")


def test_a_word_is_defined_on_hover_and_on_focus(tab, show):
    show(failover())
    tab.get_by_text("epoch", exact=True).first.hover()
    expect(tab.get_by_role("tooltip")).to_contain_text("each new leader")
    tab.keyboard.press("Tab")
    expect(tab.get_by_role("tooltip")).to_contain_text("writes messages to a topic")


def test_what_a_user_wrote_stays_text(tab, show):
    text = "Is <b id=mine>1 < 2</b> & </script> {{ safe }}?"
    show(failover(question=text, caption=text))
    expect(tab.get_by_role("heading")).to_have_text(text)
    tab.get_by_role("slider").fill("2")
    expect(tab.locator(".kl-caption")).to_contain_text(text)
    expect(tab.locator("#mine")).to_have_count(0)


def test_a_large_run_makes_a_small_page(tab, show):
    assert show(failover(3000)).stat().st_size < 300_000
    expect(tab.locator("[data-count=lost]")).to_have_text("3,000")
    expect(tab.locator(".kl-story")).to_contain_text("Message 3000 was lost")


def test_a_run_that_never_sent_anything_has_a_page(tab, show):
    show(timed(opening()[:1]))
    expect(tab.locator("[data-count=sent]")).to_have_text("0")
