"""The effects that a run reads from its database."""

from contextlib import closing

from kafka_lab.clients import database
from kafka_lab.history.events import Processed
from kafka_lab.history.participants import ParticipantId


def test_an_effect_is_read_once_after_its_commit_and_knows_its_worker(tmp_path):
    effect = Processed(t=1.5, worker=ParticipantId("consumer-2.3"), id=7, topic="orders", partition=1, offset=4)
    with closing(database.Effects(tmp_path / "db")) as effects, closing(database.connect(tmp_path / "db")) as app:
        database.insert(app, effect)
        assert effects.new() == []
        app.commit()
        (read,) = effects.new()
        assert (read, read.worker.role, read.worker.slot) == (effect, "consumer", "consumer-2")
        assert effects.new() == []
