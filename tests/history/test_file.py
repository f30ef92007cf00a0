import pytest
from written_history import leader_dies

from kafka_lab.errors import BadInput
from kafka_lab.history.events import BY_TAG
from kafka_lab.history.file import read_history

STORED_TAGS = """
    Answered Appended Assigned Began BrokerFenced Closing CommitCalled Committed Configured Depth Disconnected
    Dispatched EffectRemoved Ended Failed FailingSent FaultChanged Fetched GaveUp HandlerFailed Inserted Intercepted Led
    NodeChanged Noticed OffsetDeleted OffsetsAged PoisonSent Pressed Printed Processed Produced Published Received
    Refused Removed Reported Requested Said Sent ServiceSeen Settling Sought Stepped StopRequested TransactionEnded
    Watermark WorkerChanged
"""


@pytest.fixture
def saved(tmp_path):
    return leader_dies().save(tmp_path / "run.jsonl")


def test_a_history_cut_off_anywhere_after_its_beginning_opens(saved):
    content, events = saved.read_bytes(), read_history(saved)
    for length in range(content.index(b"Configured"), len(content), 7):
        saved.write_bytes(content[:length])
        read = read_history(saved)
        assert read == events[: len(read)]
        assert len(read) >= content[:length].count(b"\n") - 1


@pytest.mark.parametrize(
    "resave",
    [
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: b"\xef\xbb\xbf" + content,
        lambda content: content.replace(b"\n", b"\n\n"),
        lambda content: content.replace(b'{"event"', b'{"added_later":1,"event"'),
    ],
)
def test_a_history_that_was_saved_again_reads_the_same(saved, resave):
    events = read_history(saved)
    saved.write_bytes(resave(saved.read_bytes()))
    assert read_history(saved) == events


@pytest.mark.parametrize("damage", ["{", "[]", '{"event":"Nonsense"}', '{"event":"Sent","worker":"p","id":"x"}'])
def test_damage_in_the_middle_names_its_line(saved, damage):
    lines = saved.read_text().splitlines()
    saved.write_text("\n".join([*lines[:4], damage, *lines[4:]]))
    with pytest.raises(BadInput, match=r"run\.jsonl, line 5"):
        read_history(saved)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a kafka-lab history"),
        (b"\x89PNG\x00\xff", "not a kafka-lab history"),
        (b"steps: [send: 1]\n", "not a kafka-lab history"),
        (b'{"kafka-lab-history": Infinity}\n', "not a kafka-lab history"),
        (b'{"kafka-lab-history": 1}\n', "holds no run"),
        (b'{"kafka-lab-history": 99}\n', "Upgrade"),
    ],
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(BadInput, match=message):
        read_history(tmp_path / "file")


def test_every_tag_that_a_history_can_hold_is_pinned():
    assert sorted(BY_TAG) == STORED_TAGS.split()
