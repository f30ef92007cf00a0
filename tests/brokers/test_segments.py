import re
import subprocess

import pytest
from kafka.record.default_records import DefaultRecordBatchBuilder

from kafka_lab.brokers.kafka.segments import ReplicaLog, segment_files
from kafka_lab.history.events import Record, Watermark
from kafka_lab.history.message_ids import id_of, value_of
from kafka_lab.runtime import directories, jars, java
from kafka_lab.supervisor import protocol


def dump(folder):
    """The log as Kafka's own tool reads it, and the codecs in it."""
    files = ",".join(path.name for path in segment_files(folder))
    command = java.command_line(
        jars.fetch("tools"), "org.apache.kafka.tools.DumpLogSegments", "--print-data-log", "--files", files
    )
    records, codecs = [], set()
    for line in subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.splitlines():
        fields = dict(re.findall(r"(\w+): (\S+)", line))
        if line.startswith("baseOffset"):
            batch = fields
            codecs.add(batch["compresscodec"])
        elif line.startswith("| offset"):
            kind = fields.get("endTxnMarker", "transactional" if batch["isTransactional"] == "true" else "plain")
            id = id_of(line.partition("payload: ")[2])
            epoch, producer = int(batch["partitionLeaderEpoch"]), int(batch["producerId"])
            key = None if "endTxnMarker" in fields else fields.get("key", "")
            offset, sequence = int(fields["offset"]), int(fields["sequence"])
            records.append(Record(offset, id, epoch, producer, sequence, kind.lower(), key))
    return records, codecs


@pytest.mark.full
def test_the_reader_agrees_with_kafkas_own(begin):
    run = begin()
    codecs = ["none", "gzip", "snappy", "lz4", "zstd"]
    for number, codec in enumerate(codecs):
        producer = run.producer({"compression.type": codec, "enable.idempotence": number % 2 == 0})
        run.send(producer, range(number * 100, number * 100 + 100))
    producer.produce(run.topic, b"not numbered", key="ben")
    producer.flush()
    producer = run.producer({"transactional.id": run.topic})
    producer.init_transactions(60)
    for first, end in ((500, producer.abort_transaction), (510, producer.commit_transaction)):
        producer.begin_transaction()
        run.send(producer, range(first, first + 10))
        end(60)
    run.until("the last marker", lambda: any(record.kind == "commit" for record in run.records(2)))
    run.sync()
    records, found = dump(directories.cluster() / "nodes" / "2" / "data" / f"{run.topic}-0")
    assert found == set(codecs)
    assert {record.kind for record in records} == {"plain", "transactional", "abort", "commit"}
    assert run.records(1) == run.records(2) == records


def test_retention_is_named(begin):
    run = begin({"replication.factor": "1"})
    run.send(run.producer(), range(10))
    run.cluster.call(protocol.Observe())
    run.cluster.call(protocol.ChangeTopic({"retention.ms": "1"}))
    run.until("an empty log", lambda: not run.ids(1) and run.seen(Watermark, start=10, high=10))
    assert run.causes() == {"retention"}


def test_compaction_is_named(begin):
    run = begin({"replication.factor": "1", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"})
    producer = run.producer()
    run.send(producer, range(10), key=lambda id: str(id % 2))
    run.cluster.call(protocol.Observe())
    run.cluster.call(protocol.ChangeTopic({"cleanup.policy": "compact"}))
    run.send(producer, [10], key=str)
    run.until("the cleaner", lambda: run.ids(1) == [8, 9, 10])
    assert run.causes() == {"compaction"}


def batch(offset, ids, epoch=0):
    builder = DefaultRecordBatchBuilder(2, 0, False, -1, -1, -1, 1 << 20)
    for delta, id in enumerate(ids):
        builder.append(delta, 0, None, value_of(id), [])
    data = builder.build()
    data[:8], data[12:16] = offset.to_bytes(8), epoch.to_bytes(4)
    return bytes(data)


def test_a_truncation_is_noticed_though_the_file_has_grown_since(tmp_path):
    segment, log = tmp_path / f"{0:020}.log", ReplicaLog(tmp_path, {})
    segment.write_bytes(batch(0, [0]) + batch(1, [1, 2]))
    log.read()
    segment.write_bytes(batch(0, [0]) + batch(1, [3, 4], epoch=1) + batch(3, [5], epoch=1))
    change = log.read()
    assert change.removed == {"truncated": [1, 2]}
    assert [record.id for record in change.appended] == [3, 4, 5]


def test_a_half_written_batch_waits_for_its_other_half(tmp_path):
    segment, log = tmp_path / f"{0:020}.log", ReplicaLog(tmp_path, {})
    data = batch(0, [0, 1])
    for size in (5, 12, len(data) - 1):
        segment.write_bytes(data[:size])
        assert log.read().appended == []
    segment.write_bytes(data)
    assert [record.id for record in log.read().appended] == [0, 1]
    assert log.end == 2
