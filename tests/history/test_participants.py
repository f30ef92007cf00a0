import json
import pickle

import pytest
from written_history import History

from kafka_lab.history import events as ev
from kafka_lab.history.encoding import from_dict, to_json
from kafka_lab.history.file import read_history
from kafka_lab.history.participants import ANYONE, ParticipantId


@pytest.mark.parametrize(
    ("text", "role", "slot", "generation"),
    [
        ("producer-1", "producer", "producer-1", 1),
        ("consumer-2.3", "consumer", "consumer-2", 3),
        ("stage-1.12", "stage", "stage-1", 12),
        ("consumer", "consumer", "consumer", 1),
    ],
)
def test_the_parts_of_an_id(text, role, slot, generation):
    id = ParticipantId(text)
    assert (id.role, id.slot, id.generation) == (role, slot, generation)
    assert isinstance(id.slot, ParticipantId)


def test_an_id_is_made_of_its_parts():
    assert ParticipantId.of("producer") == "producer-1"
    assert ParticipantId.of("consumer", 2) == "consumer-2"
    assert ParticipantId.of("consumer", 2, 3) == "consumer-2.3"


def test_an_id_in_words():
    assert [ParticipantId(text).in_words for text in ("consumer", "consumer-2")] == ["the consumer", "consumer 2"]


@pytest.mark.parametrize(
    ("target", "struck"),
    [
        (ANYONE, "producer-1 consumer-1 consumer-1.2 consumer-1.21 consumer-12"),
        ("consumer", "consumer-1 consumer-1.2 consumer-1.21 consumer-12"),
        ("consumer-1", "consumer-1 consumer-1.2 consumer-1.21"),
        ("consumer-1.2", "consumer-1.2"),
        ("stage", ""),
    ],
)
def test_whom_a_target_includes(target, struck):
    everyone = map(ParticipantId, ["producer-1", "consumer-1", "consumer-1.2", "consumer-1.21", "consumer-12"])
    assert [id for id in everyone if ParticipantId(target).includes(id)] == struck.split()


def test_an_id_is_stored_as_a_string_and_comes_back_as_an_id(tmp_path):
    history = History().worker("consumer-2.3", "started")
    sent = json.loads(to_json(history.events[-1]))
    assert sent["worker"] == "consumer-2.3"
    stored = read_history(history.save(tmp_path / "run.jsonl"))[-1]
    for event in (from_dict(sent), stored, pickle.loads(pickle.dumps(stored))):
        assert (event.worker.slot, event.worker.generation) == ("consumer-2", 3)


def test_a_fault_that_names_no_worker_comes_back_including_everyone(tmp_path):
    history = History().add(ev.FaultChanged(name="fault", active=True, action="cut"))
    fault = read_history(history.save(tmp_path / "run.jsonl"))[-1]
    assert fault.worker.includes(ParticipantId("stage-1"))
