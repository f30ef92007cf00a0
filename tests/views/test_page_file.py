import os
import resource
import stat

import pytest
from built_in import COURSE
from terminal import kafka_lab
from written_history import leader_dies

import kafka_lab as kl
from kafka_lab.course.recording import pages
from kafka_lab.views.page import page
from kafka_lab.views.page_file import write_page

HEAD = '<!doctype html>\n<html lang="en">\n'
METAS = '<meta charset="utf-8">\n<meta name="viewport" content="width=device-width, initial-scale=1">\n'
ICON = '<link rel="icon" href="data:,">\n<style>\n'
PAGES_OF_THE_FIRST_RELEASE = {
    "run": f"{HEAD}<head>\n{METAS}<title>leader-dies · kafka-lab</title>\n{ICON}",
    "lesson": f"{HEAD}{METAS}<title>Acks · kafka-lab, recorded</title>\n{ICON}",
    "mentor": f"{HEAD}{METAS}<title>kafka-lab, 13-capstone: 4 of 6 faults survived</title>\n<style>",
    "check": f'{HEAD}<head>\n{METAS}  <meta name="color-scheme" content="light dark">\n'
    "  <title>These settings can lose messages.</title>\n</head>\n"
    '<body style="max-width:880px;margin:24px auto;padding:0 16px;font-family:system-ui,sans-serif">\n',
}
FILES_OF_THE_USER = {
    "mine.yaml": b"steps: [send: 1]\n",
    "other.jsonl": b'{"kafka-lab-history": 1}\n',
    "index.html": f"{HEAD}<head>\n{METAS}<title>Notes · kafka-lab</title>\n</head>\n<body>Mine</body>".encode(),
    "notes.md": f"A page begins:\n{PAGES_OF_THE_FIRST_RELEASE['run']}".encode(),
    "photo.html": b"\xff\xd8\xff\x00",
}


@pytest.fixture(params=["report", "check"])
def result(request, tmp_path_factory):
    if request.param == "check":
        return kl.check(text="acks=1", client="java", dry_run=True)
    return kl.Report.load(leader_dies().save(tmp_path_factory.mktemp("run") / "run.jsonl"))


@pytest.mark.parametrize("name", FILES_OF_THE_USER)
def test_a_file_of_the_user_stays_even_behind_a_link(result, tmp_path, name):
    (file := tmp_path / name).write_bytes(FILES_OF_THE_USER[name])
    (link := tmp_path / "link.html").symlink_to(file)
    for path in (file, link):
        with pytest.raises(kl.BadInput, match="not a page that kafka-lab wrote"):
            result.save(path)
    assert file.read_bytes() == FILES_OF_THE_USER[name] and set(tmp_path.iterdir()) == {file, link}


def test_every_page_of_the_lab_is_replaced_and_so_is_an_empty_file(result, tmp_path):
    file = tmp_path / "page"
    downloaded, exported, saved = page(leader_dies().ledger), pages.index(COURSE), result.save(file).read_text()
    for old in (*PAGES_OF_THE_FIRST_RELEASE.values(), downloaded, exported, saved, ""):
        file.write_text(old, encoding="utf-8")
        assert write_page(file, "<!doctype html>\n<p>New").read_text().endswith("<p>New")


def test_a_page_keeps_its_permissions_and_its_link(tmp_path):
    (file := write_page(tmp_path / "page.html", "old")).chmod(0o640)
    (link := tmp_path / "latest.html").symlink_to(file)
    write_page(link, "new")
    assert link.is_symlink() and file.read_text().endswith("new") and stat.S_IMODE(file.stat().st_mode) == 0o640


def test_a_write_that_fails_half_way_leaves_the_old_page(tmp_path):
    history, file = leader_dies().save(tmp_path / "run.jsonl"), write_page(tmp_path / "page.html", "old")
    done = kafka_lab(
        *("report", history, "--html", file),
        status=1,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert "File too large" in done.stderr and "1 lost" in done.stdout
    assert file.read_text().endswith("old") and set(tmp_path.iterdir()) == {history, file}


@pytest.mark.parametrize("name", [".", "missing/page.html", "loop", "x" * 300], ids=lambda name: name[:8])
def test_a_name_that_cannot_be_a_page(result, tmp_path, name):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(kl.BadInput, match="Cannot write"):
        result.save(tmp_path / name)
