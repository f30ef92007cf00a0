"""The lab's own RabbitMQ. The catalogue's claims about it are played with all the others."""

import ipaddress
import json

import psutil
import pytest
from served import own_lab
from terminal import as_json

import kafka_lab as kl
from kafka_lab.runtime import processes
from kafka_lab.supervisor import client as supervisor

pytestmark = pytest.mark.full


def test_run_report_and_compare(tmp_path):
    result = as_json("run", "rabbit-ack", "--html", tmp_path / "run.html")
    assert (result["client"], result["settled"], result["lost"]["consumer"]) == ("pika", True, list(range(45, 100)))
    saved = as_json("report", result["history"], "--why", 70)
    assert saved["counts"] == result["counts"] and "the broker deleted it on delivery" in saved["story"]["headline"]
    assert (tmp_path / "run.html").exists()
    comparison = kl.compare("rabbit-publish", {"producer.confirm": ["none", "confirms"]})
    assert [report.counts.lost for *_, report in comparison] == [100, 0]


def test_the_count_agrees_with_what_a_learner_s_own_consumer_wrote_down(tmp_path):
    notes = tmp_path / "ids"

    def ack_first(channel, process, queue):
        def on_message(channel, method, properties, body):
            channel.basic_ack(method.delivery_tag)
            process(body)
            with notes.open("a") as file:
                print(json.loads(body)["id"], file=file)

        channel.basic_qos(prefetch_count=5)
        channel.basic_consume(queue, on_message)
        channel.start_consuming()

    # Several frames to a message, and a prefetch that the settings know nothing of.
    report = kl.run("rabbit-ack", consumer_app=ack_first, app={"message.bytes": 300_000})
    seen = set(map(int, notes.read_text().split()))
    assert report.settled and report.lost["consumer"] == sorted(set(range(100)) - seen) == [45]
    assert "it was acknowledged" in report.why(45).headline and "stopped waiting" not in repr(report)


def test_an_app_s_mistake_comes_back_with_its_traceback():
    def careless(channel, source):
        channel.confirm_delivery(lambda frame: 1 / 0)
        for message in source:
            channel.basic_publish("", message.routing_key, message.value)

    with pytest.raises(kl.AppError, match="ZeroDivisionError"):
        kl.run("rabbit-publish", producer_app=careless)


@pytest.fixture
def odd_home(tmp_path_factory):
    with own_lab(home := tmp_path_factory.mktemp("odd") / "Zoë's café 東京"):
        yield home


def test_it_keeps_to_loopback_and_its_home_and_ends_with_the_lab(odd_home, tmp_path, monkeypatch):
    monkeypatch.setenv("RABBITMQ_NODE_PORT", "5672")
    monkeypatch.setenv("RABBITMQ_MNESIA_DIR", str(tmp_path / "the user's own"))
    assert kl.run("rabbit-publish", claim="mandatory").counts.failed == 10
    family = psutil.Process(supervisor.status()["supervisor_pid"]).children(recursive=True)
    erlang = [each for each in family if processes.is_alive(each) and each.name() in ("beam.smp", "epmd")]
    assert sorted(each.name() for each in erlang) == ["beam.smp"]
    listening = [one.laddr for each in erlang for one in each.net_connections() if one.status == psutil.CONN_LISTEN]
    assert listening and all(ipaddress.ip_address(address.ip).is_loopback for address in listening)
    assert {address.port for address in listening}.isdisjoint({4369, 5672, 25672})
    assert (odd_home / "cluster/rabbitmq/data").exists() and not list(tmp_path.iterdir())
    supervisor.down()
    assert [each for each in family if processes.is_alive(each)] == []
    assert not (odd_home / "cluster/rabbitmq/data").exists()


def test_a_quorum_queue_outlives_a_kill_in_its_first_second(tmp_path):
    (file := tmp_path / "early.yaml").write_text(
        "broker: rabbitmq\nproducer: {confirm: confirms}\nqueue: {type: quorum, durable: true}\napp: {consumers: 0}\n"
        "steps: [kill: broker-1, start: broker-1, send: 10, start: consumer]"
    )
    assert kl.run(file).counts.delivered == 10


def test_a_publisher_with_asynchronous_confirms_sends_the_unconfirmed_again():
    def pipelined(channel, source):
        def publish(message):
            unconfirmed[channel.next_publish_seq_no] = message
            channel.basic_publish("", message.routing_key, message.value)

        def on_confirm(frame):
            last = frame.method.delivery_tag
            for tag in [tag for tag in unconfirmed if tag <= last] if frame.method.multiple else [last]:
                del unconfirmed[tag]

        unconfirmed = {}
        channel.confirm_delivery(on_confirm)
        channel.add_on_reconnect_callback(lambda: [publish(unconfirmed.pop(tag)) for tag in list(unconfirmed)])
        for message in source:
            publish(message)
            channel.process_data_events()
        while unconfirmed:
            channel.process_data_events(0.1)
        channel.close()

    counts = kl.run("rabbit-publish", claim="lost-confirm", producer_app=pipelined).counts
    assert (counts.duplicated, counts.lost) == (100, 0)


def test_the_story_of_a_long_job_quotes_the_broker_s_log():
    story = str(kl.run("rabbit-heartbeat").why(10))
    assert "sent no heartbeats" in story and "missed heartbeats from client, timeout: 1s" in story


def test_a_worker_thread_s_late_ack_does_not_acknowledge_a_delivery_of_the_new_connection(tmp_path):
    (file := tmp_path / "cut.yaml").write_text(
        "broker: rabbitmq\nconsumer: {worker.thread: true, prefetch: 1}\n"
        "steps: [stall: 0, send: 5, wait: stalled, cut: client, heal: links, wait: {event: redelivered}, heal: workers]"
    )
    report = kl.run(file)
    assert report.settled and report.duplicated["consumer"] == [0] and report.counts.delivered == 4
    assert "heartbeats" not in str(report.why(0))
