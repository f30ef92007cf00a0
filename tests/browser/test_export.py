"""The course as static pages, read from the disk with no network."""

import pytest
from built_in import COURSE
from playwright.sync_api import expect
from served import own_lab
from terminal import kafka_lab


@pytest.mark.slow
def test_a_recorded_lesson_replays_its_runs_offline(tab, tmp_path):
    with own_lab(home := tmp_path / "home"):
        kafka_lab("export", folder := tmp_path / "for Zoë", "00", "04")
    assert not (home / "progress.json").exists() and not (home / "histories").exists()
    assert {page.stem for page in folder.glob("*.html")} == {"index", *(each.name for each in COURSE.notebooks)}
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    tab.context.set_offline(True)

    tab.goto((folder / "index.html").as_uri())
    tab.get_by_role("link", name="04 Acks").first.click()
    expect(tab.locator(".recorded").first).to_contain_text("Recorded on a real cluster")
    expect(tab.locator("pre.mermaid svg").first).to_contain_text("Leader")
    expect(tab.locator(".js-plotly-plot")).to_contain_text(["broker 1 killed", "acks=all"])
    tab.locator("iframe").scroll_into_view_if_needed()  # A browser draws no frame that is out of sight.
    replay = tab.frame_locator("iframe")
    expect(replay.locator("header")).to_contain_text("Recorded 20")
    expect(replay.locator("[data-count=lost]")).to_have_text("100")
    replay.get_by_role("button", name="From the start").click()
    expect(replay.locator("[data-count=lost]")).to_have_text("0")
    expect(tab.locator("button:not(.modebar-btn), .kl-bad")).to_have_count(0)  # Only a plot's buttons need no kernel.

    expect(tab.locator(".kl-reveal").first).to_be_hidden()
    tab.get_by_text("One solution, and its results").click()
    tab.locator(".kl-item:has-text('It passed.')").get_by_role("link").first.click()
    expect(tab.locator("[data-count=lost]")).to_have_text("0")

    tab.goto((folder / "00-start-here.html").as_uri())
    tab.locator("iframe").scroll_into_view_if_needed()
    expect(tab.frame_locator("iframe").locator("[data-count=lost]")).to_have_text("100")
    tab.get_by_role("link", name="lesson 05").click()
    expect(tab.locator(".recorded").first).to_contain_text("This lesson was not recorded")
    assert [url for url in asked if not url.startswith(("file:", "data:", "blob:"))] == []


@pytest.mark.full
def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (mine := tmp_path / "index.html").write_text("mine")
    assert "Name a new or empty folder" in kafka_lab("export", tmp_path, status=2).stderr
    assert "Not a directory" in kafka_lab("export", mine, status=2).stderr
    assert "There is no lesson" in kafka_lab("export", tmp_path / "new", "44", status=2).stderr
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "mine"
