import os
from urllib.parse import quote

import pytest
from written_history import History, leader_dies

from kafka_lab.runner import histories
from kafka_lab.views.page import page

pytestmark = pytest.mark.full


def safe():
    return History().write().process().write(1, 1).process(1, 1).settle()


def keep(history, name, modified=1000):
    path = history.save(histories.folder() / name)
    os.utime(path, (modified, modified))
    return path


def counted(server, route="runs"):
    return server.until(route, lambda answer: all(run.keys() & {"summary", "problem"} for run in answer["runs"]))


def test_runs_are_listed_newest_first_with_their_settings_and_counts(server):
    assert server.ask("GET", "runs") == {"runs": [], "total": 0}
    keep(leader_dies(), "old.jsonl")
    keep(safe(), "new.jsonl", 2000)
    listed = [
        (run["name"], run["summary"]["settings"], run["summary"]["counts"]["lost"]) for run in counted(server)["runs"]
    ]
    assert listed == [("new.jsonl", ["acks=all"], 0), ("old.jsonl", ["acks=1"], 1)]
    first = server.ask("GET", "runs?limit=1")
    assert [run["name"] for run in first["runs"]] == ["new.jsonl"] and first["total"] == 2


def test_a_damaged_history_says_so_and_hides_no_other(server):
    (histories.folder() / "damaged.jsonl").write_text("no history")
    keep(History().write(), "unfinished.jsonl")
    damaged, unfinished = counted(server)["runs"]
    assert "is not a kafka-lab history" in damaged["problem"]
    assert not unfinished["summary"]["ended"] and unfinished["summary"]["counts"]["pending"] == 1
    assert server.refusal("GET", "runs/damaged.jsonl/replay", 400) == damaged["problem"]


def test_a_history_that_has_changed_is_counted_again(server):
    path = keep(History().write(), "growing.jsonl")
    assert counted(server)["runs"][0]["summary"]["counts"]["sent"] == 1
    path.unlink()
    keep(safe(), "growing.jsonl", 2000)
    assert counted(server)["runs"][0]["summary"]["counts"]["sent"] == 2


@pytest.mark.parametrize("limit", ["0", "-1", "1001", "2.5", "many", "9" * 5000], ids=lambda limit: limit[:5])
def test_a_bad_limit_is_refused(server, limit):
    assert "limit must be a whole number from 1 to 1000" in server.refusal("GET", f"runs?limit={limit}", 400)


def test_a_replay_is_the_page_that_a_report_exports(server):
    keep(history := leader_dies(), name := "Zoë's run #1.jsonl")
    assert server.ask("GET", f"runs/{quote(name)}/replay") == {"html": page(history.ledger)}


def test_a_comparison_has_the_settings_that_differ_and_the_harm(server):
    keep(leader_dies(), "harm.jsonl")
    keep(safe(), "cure.jsonl")
    answer = server.ask("GET", "runs/harm.jsonl/against/cure.jsonl")
    assert answer["settings"] == [["producer.acks", "1", "all"]]
    assert ["Sent", 2, 2] in answer["counts"] and ["Lost in the broker", 1, 0] in answer["counts"]
    assert [run["label"] for run in answer["runs"]] == ["acks=1", "acks=all"]


def test_deleting_a_run_takes_only_its_history(server):
    keep(safe(), "doomed.jsonl")
    spared = keep(safe(), "spared.jsonl")
    server.ask("DELETE", "runs/doomed.jsonl")
    assert histories.kept() == [spared]
    assert "no run called doomed.jsonl" in server.refusal("DELETE", "runs/doomed.jsonl", 404)


def test_a_runs_name_cannot_lead_out_of_the_histories(server, tmp_path):
    keep(safe(), "kept.jsonl")
    outside = safe().save(tmp_path / "outside.jsonl")
    for path in (str(outside), os.path.relpath(outside, histories.folder())):
        name = quote(path, safe="")
        assert "has no run" in server.refusal("GET", f"runs/{name}/replay", 404)
        assert "has no run" in server.refusal("GET", f"runs/kept.jsonl/against/{name}", 404)
        assert "has no run" in server.refusal("DELETE", f"runs/{name}", 404)
    assert outside.exists()


def test_a_history_opens_from_the_file_browser_beside_a_learners_own_modules(server):
    for module in ("kafka.py", "json.py"):
        (server.root / module).write_text("raise SystemExit")
    (server.root / "my runs").mkdir()
    (history := leader_dies()).save(server.root / (name := "my runs/a+b & 東京.jsonl"))
    assert server.ask("GET", f"replay?path={quote(name)}") == {"html": page(history.ledger)}


def test_a_file_outside_jupyters_folder_is_refused(server, tmp_path):
    outside = safe().save(tmp_path / "outside.jsonl")
    (server.root / "link.jsonl").symlink_to(outside)
    for name in (str(outside), os.path.relpath(outside, server.root), "link.jsonl"):
        assert "outside the folder that Jupyter serves" in server.refusal("GET", f"replay?path={quote(name)}", 400)


@pytest.mark.parametrize("name", ["", "missing.jsonl", ".hidden.jsonl", "%00", "x" * 5000], ids=lambda name: name[:9])
def test_what_the_file_browser_does_not_show_is_not_found(server, name):
    safe().save(server.root / ".hidden.jsonl")
    assert "has no file" in server.refusal("GET", f"replay?path={name}", 404)
