from dataclasses import replace

import pytest
from playwright.sync_api import expect
from timed_history import configured, failover, opening, stored, timed

from kafka_lab.history import events as ev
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


@pytest.mark.full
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
    for number in ("30", "-1", "2.5"):
        tab.get_by_role("spinbutton").fill(number)
        expect(tab.get_by_role("alert")).to_have_text(f"There is no message {number}. The numbers go from 0 to 29.")
        expect(story).to_contain_text("Message 17 was lost")


@pytest.mark.full
def test_a_word_is_defined_on_hover_and_in_a_list(tab, show):
    show(failover())
    tab.get_by_text("epoch", exact=True).first.hover()
    expect(tab.get_by_role("tooltip")).to_contain_text("each new leader")
    tab.get_by_text("What the words in this picture mean").press("Enter")
    expect(tab.get_by_role("definition").first).to_contain_text("writes messages to a topic")


@pytest.mark.full
def test_a_page_whose_script_may_not_run_shows_its_result_and_says_how_to_trust_it(tab):
    tab.set_content('<iframe sandbox=""></iframe>')
    tab.locator("iframe").evaluate("(frame, html) => frame.srcdoc = html", page(Ledger.of(failover())))
    for text in ("30 sent: 20 delivered once, 10 lost", "Message 10 was lost in the broker", "Trust HTML"):
        expect(tab.locator("iframe").content_frame.get_by_text(text)).to_be_visible()


@pytest.mark.full
def test_a_large_count_fits_its_box(tab, show):
    unanswered = [kind for id in range(11_700) for kind in stored([id], id)[:2]]
    show(timed(opening(), unanswered))
    box = tab.locator("[data-worker='producer 1']")
    expect(box).to_contain_text("11,700 unanswered")
    assert box.evaluate("box => [box, ...box.querySelectorAll('div')].every(e => e.scrollWidth <= e.clientWidth)")


@pytest.mark.full
@pytest.mark.parametrize("presses", [6, 20])
def test_each_name_stands_over_its_own_span_however_long_the_run_was_quiet(tab, show, presses):
    first, *others = opening()
    buttons = [
        ev.Pressed(label=f"Crash the consumer {n}", active=active, t=600 + n * n / 10 + (not active) * 0.05)
        for n in range(presses)
        for active in (True, False)
    ]
    tab.set_viewport_size({"width": 960, "height": 768})
    show([replace(first, free_play=True), *others, *buttons, ev.Caption(text="Much later.", t=1800)])
    expect(tab.locator(".kl-span")).to_have_count(presses)
    tab.set_viewport_size({"width": 860, "height": 768})
    expect(tab.locator(".kl-span").last).to_be_in_viewport()
    assert tab.locator(".kl-span").evaluate_all(
        """spans => spans.every(span => {
            const [name, shade] = ["text", ".kl-shade"].map(part => span.querySelector(part).getBoundingClientRect());
            return name.left > shade.left - 2 && name.right < shade.right + 2;
        })"""
    )


@pytest.mark.full
def test_many_settings_leave_the_plot_its_size_and_the_newest_in_view(tab, show):
    history = [[configured({"producer.linger.ms": n}), *stored([n], n)] for n in range(12)]
    show(timed(opening(), *history))
    expect(tab.locator(".kl-config").last).to_be_in_viewport()
    expect(tab.locator(".kl-config").first).not_to_be_in_viewport()
    assert tab.locator(".kl-timeline").bounding_box()["height"] < 200


@pytest.mark.full
def test_what_a_user_wrote_stays_text(tab, show):
    text = "Is <b id=mine>1 < 2</b> & </script> {{ safe }}?"
    show(failover(question=text, caption=text))
    expect(tab.get_by_role("heading")).to_have_text(text)
    tab.get_by_role("slider").fill("2")
    expect(tab.locator(".kl-caption")).to_contain_text(text)
    expect(tab.locator("#mine")).to_have_count(0)


@pytest.mark.full
def test_a_large_run_makes_a_small_page(tab, show):
    assert show(failover(3000)).stat().st_size < 300_000
    expect(tab.locator("[data-count=lost]")).to_have_text("3,000")
    expect(tab.locator(".kl-story")).to_contain_text("Message 3000 was lost")


@pytest.mark.full
def test_a_run_that_never_sent_anything_has_a_page(tab, show):
    show(timed(opening()[:1]))
    expect(tab.locator("[data-count=sent]")).to_have_text("0")
