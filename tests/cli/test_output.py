"""Where the command line cannot write, must not write, or is given text that a terminal would obey."""

import os
import pty
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import needs
import pytest
from terminal import COMMAND, COMMAND_TIMEOUT_S, kafka_lab
from written_history import History, leader_dies

import kafka_lab as kl
from kafka_lab.course.recording.site import SCRIPTS
from kafka_lab.history.events import Caption, RunEnded
from kafka_lab.runtime import bundle
from kafka_lab.views.progress import progress_display

CODES = "a\x1b]0;title\x07\x9b2J\r\u202eb"
OBEYED = re.compile(r"\x1b\]|[\x07\x9b\u202e]|\rb")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    yield tmp_path / "home"
    assert not list(tmp_path.glob("home/cluster/supervisor.log")), "a cluster was started"


def with_modes_obeyed(*arguments):
    """Root ignores a file's mode, unless it gives that right up."""
    prefix = []
    if os.geteuid() == 0:
        needs.programs("setpriv")
        prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    return subprocess.run([*prefix, *COMMAND, *arguments], capture_output=True, text=True, timeout=COMMAND_TIMEOUT_S)


@pytest.mark.full
@pytest.mark.parametrize("command", ["run mine.yaml --html", "check app.properties --html", "fetch --pack"])
def test_a_file_of_the_user_is_refused_before_the_work_begins(command):
    Path("mine.yaml").write_text("steps: [send: 1]")
    Path("app.properties").write_text("spring.kafka.producer.acks=1")
    assert "mine.yaml exists and is not a" in kafka_lab(*command.split(), "mine.yaml", status=2).stderr
    assert Path("mine.yaml").read_text() == "steps: [send: 1]"


@pytest.mark.full
def test_an_export_spares_a_page_that_the_user_put_into_an_earlier_one():
    Path("course", SCRIPTS).mkdir(parents=True)
    Path("course/index.html").write_text("<h1>Welcome</h1>")
    assert "index.html exists and is not a page" in kafka_lab("export", "course", status=2).stderr
    assert Path("course/index.html").read_text() == "<h1>Welcome</h1>"


def test_a_bundle_replaces_a_bundle_even_one_cut_short_and_no_other_zip_file():
    (jar := Path("a.jar")).write_text("a jar")
    bundle.pack([jar], stick := Path("stick.zip"))
    stick.write_bytes(stick.read_bytes()[:60])
    bundle.pack([jar], stick)
    with ZipFile(stick) as packed, ZipFile("photos.zip", "w") as photos:
        assert packed.read("jars/a.jar") == b"a jar"
        photos.writestr("holiday.jpg", "")
    with pytest.raises(kl.BadInput, match="not a bundle that kafka-lab wrote"):
        bundle.pack([jar], Path("photos.zip"))


@pytest.mark.full
@pytest.mark.parametrize(
    ("command", "folder"), [("run no-fault", "."), ("status", "."), ("up", "cluster"), ("run no-fault", "histories")]
)
def test_a_read_only_home(home, command, folder):
    (home / folder).mkdir(parents=True)
    (home / folder).chmod(0o500)
    done = with_modes_obeyed(*command.split())
    assert done.returncode == 1
    (message,) = done.stderr.splitlines()
    assert f"{home / folder}: it is read-only" in message and "KAFKA_LAB_HOME" in message


@pytest.mark.full
def test_a_saved_run_needs_no_home_and_a_read_only_page_stays(home):
    home.mkdir(mode=0o500)
    leader_dies().save(Path("run.jsonl"))
    assert with_modes_obeyed("report", "run.jsonl", "--html", "run.html").returncode == 0
    Path("run.html").chmod(0o444)
    done = with_modes_obeyed("run", "no-fault", "--html", "run.html")
    assert (done.returncode, done.stderr) == (2, "kafka-lab: Cannot write run.html: Permission denied.\n")


@pytest.mark.full
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has /dev/full.")
@pytest.mark.parametrize("command", ["status", "status --json", "schema", "--help"])
def test_a_full_standard_output(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, *command.split()], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert re.fullmatch(r"kafka-lab: .*No space left on device\.\n", done.stderr)


@pytest.mark.parametrize("command", ["status", "status --json"])
def test_a_reader_that_has_gone_gets_no_complaint(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, *command.split()], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, "")


def test_a_history_from_somebody_else_only_shows_its_codes():
    history = History({f"producer.{CODES}": CODES}, scenario=CODES).add(Caption(text=CODES))
    history.send(key=CODES).fail(error=CODES).add(RunEnded(settled=False, reason=CODES))
    report = kl.Report.load(history.save(Path(f"{CODES}.jsonl")))
    story = report.why(0)
    printed = [kafka_lab("report", report.history, *more).stdout for more in ([], ["--why", 0])]
    for text in (str(report), report.reason, str(story), f"{story.headline} {story.lines[-1][1]}", *printed):
        assert not OBEYED.search(text)
    assert all(r"a\x1b]0;title\x07" in text for text in (str(report), str(story), *printed))


def test_a_check_only_shows_the_codes_in_a_file_and_its_name():
    file = Path(f"{CODES}.properties")
    file.write_text("acks=1\ntransactional.id=\\u001b]0;title\\u0007\nlinger.ms\\u009b=1\ncompression.type=\x9b2J\n")
    try:
        text = str(kl.check(file, client="java", dry_run=True))
    except kl.BadInput as refusal:
        text = str(refusal)
    assert r"a\x1b]0;title" in text and not OBEYED.search(text)


def test_errors_only_show_codes():
    with pytest.raises(kl.BadInput) as refusal:
        kl.run("no-fault", producer={CODES: 1})
    for text in (str(refusal.value), *refusal.value._render_traceback_()[:1]):
        assert r"a\x1b]0;title" in text and not OBEYED.search(text)


def test_a_pipe_gets_no_progress(capfd):
    with progress_display() as progress:
        progress(CODES, None)
    assert capfd.readouterr() == ("", "")


def test_the_progress_bar_only_shows_codes(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    with os.fdopen(terminal, "w", encoding="utf-8") as stderr, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        with progress_display() as progress:
            progress(CODES, 0.5)
        drawn = os.read(screen, 65_536).decode(errors="replace")
    os.close(screen)
    assert r"a\x1b]0;title" in drawn and not OBEYED.search(drawn)
