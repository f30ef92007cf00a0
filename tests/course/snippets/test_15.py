"""Lesson 15's apps, exercise and snippets, on pika's own channels."""

import inspect
import signal
import socket
import threading
import time
from contextlib import suppress
from copy import copy
from functools import partial
from types import SimpleNamespace

import pika
import pytest
from built_in import material_of
from course.snippets.bare_apps import VALUES, Source
from course.snippets.blocks import cells, snippet
from course.snippets.python_runs import Stop
from pika.exceptions import AMQPError, StreamLostError, UnroutableError

from kafka_lab.course.app_source import source_of
from kafka_lab.runner.plan import make_plan
from kafka_lab.runtime import directories
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.scenarios.apps import RABBITMQ_APPS

pytestmark = [pytest.mark.full, pytest.mark.filterwarnings("ignore:BlockingConnection is deprecated")]

PUBLISHERS = [name for name in RABBITMQ_APPS if name.startswith("publish")]
CONSUMERS = [name for name in RABBITMQ_APPS if name not in PUBLISHERS]
SAFE_PUBLISHERS = ["publish_with_confirms", "publish_in_transactions"]
LONG_JOB_S = 4
"""RabbitMQ closes a connection within three heartbeat timeouts, of one second here."""


class BarePika:
    def __init__(self, parameters, run_python):
        self.parameters, self._run_python, self.connections = parameters, run_python, []
        self.admin = self.connect()

    def connect(self, heartbeat=0):
        parameters = copy(self.parameters)
        parameters.heartbeat = heartbeat
        self.connections.append(pika.BlockingConnection(parameters))
        return self.connections[-1].channel()

    def queue(self, values=(), type="classic"):
        self.admin.queue_declare("purchases", durable=True, arguments={"x-queue-type": type})
        for value in values:
            self.admin.basic_publish("", "purchases", value)

    def depth(self, queue="purchases"):
        return self.admin.queue_declare(queue, passive=True).method.message_count

    def take(self, number, queue="purchases"):
        wait_until(f"{number} messages in {queue}", lambda: self.depth(queue) >= number or NotYet("too few"), 20)
        return [self.admin.basic_get(queue, auto_ack=True)[2] for _ in range(self.depth(queue))]

    def call(self, name, channel, second, **offered):
        app = self._run_python(source_of(name))[name]
        extras = {each: offered[each] for each in list(inspect.signature(app).parameters)[2:]}
        self._run_python("call()", call=partial(app, channel, second, **extras))

    def publish(self, name, source, channel=None, mandatory=True, persistent=True):
        properties = pika.BasicProperties(delivery_mode=2 if persistent else 1)
        offered = {"properties": properties, "mandatory": mandatory, "connect": self.connect}
        self.call(name, channel or self.connect(), source, **offered)

    def consume(self, name, process, done, heartbeat=0, prefetch=10):
        def stop_when_done():
            if done():
                channel.stop_consuming()
            else:
                channel.connection.call_later(0.05, stop_when_done)

        channel = self.connect(heartbeat)
        channel.connection.call_later(0, stop_when_done)
        self.call(name, channel, process, queue="purchases", prefetch=prefetch)
        return channel


class Purchases(Source):
    def __init__(self, routing_key="purchases"):
        super().__init__(routing_key)
        for purchase in self._purchases:
            purchase.routing_key = routing_key


@pytest.fixture
def bare(rabbitmq, run_python):
    yield (bare := BarePika(rabbitmq, run_python))
    for queue in ("purchases", "purchases.dead"):
        bare.admin.queue_delete(queue)
    for connection in bare.connections:
        with suppress(AMQPError):
            connection.close()


def prose():
    return "\n".join(cells("15", "markdown"))


def consume_all(bare, name, process=lambda body: None, **options):
    processed = []

    def record(body):
        process(body)
        processed.append(body)

    bare.consume(name, record, lambda: len(processed) >= len(VALUES), **options).close()
    return processed


@pytest.mark.parametrize("name", PUBLISHERS)
def test_a_publisher_sends_every_purchase(name, bare):
    bare.queue()
    bare.publish(name, source := Purchases())
    assert (bare.take(len(VALUES)), source.failures) == (VALUES, [])


@pytest.mark.parametrize("name", SAFE_PUBLISHERS)
@pytest.mark.parametrize("mandatory", [True, False])
def test_an_unroutable_purchase_fails_only_if_it_is_mandatory(name, mandatory, bare):
    bare.publish(name, source := Purchases("no-such-queue"), mandatory=mandatory)
    assert [getattr(each, "value", each) for each in source.failures] == (VALUES if mandatory else [])


@pytest.mark.parametrize("name", SAFE_PUBLISHERS)
def test_a_safe_publisher_goes_on_after_its_connection_breaks(name, bare):
    class Breaking(Purchases):
        def __iter__(self):
            return self._breaking(super().__iter__())

        def batches(self):
            return self._breaking(super().batches())

        def _breaking(self, items):
            yield next(items)
            channel.connection._impl._transport._sock.shutdown(socket.SHUT_RDWR)
            yield from items

    bare.queue()
    channel = bare.connect()
    bare.publish(name, Breaking(), channel)
    assert channel.is_closed and bare.take(len(VALUES)) == VALUES


@pytest.mark.parametrize("name", CONSUMERS)
def test_a_consumer_processes_every_purchase_in_order(name, bare):
    bare.queue(VALUES)
    assert consume_all(bare, name, prefetch=1) == VALUES  # With this prefetch, each delivery needs the ack before it.


@pytest.mark.parametrize("name", ["ack_after_work", "work_in_a_thread"])
def test_a_failed_purchase_is_not_acknowledged(name, bare):
    def process(body):
        if body == VALUES[3]:
            raise ConnectionError

    bare.queue(VALUES)
    with pytest.raises(ConnectionError):
        consume_all(bare, name, process, prefetch=1)
    bare.connections[-1].close()
    assert bare.take(len(VALUES) - 3) == VALUES[3:]


def test_a_long_job_gives_the_exception_and_the_log_line_that_the_lesson_shows(bare):
    def until_the_broker_gives_up(body):
        wait_until("the purchase to be requeued", lambda: bare.depth() == 1 or NotYet("the queue is empty"), 20)
        wait_until("the log line", lambda: line in log.read_text()[start:] or NotYet("it is not there"), 20)

    line, log = "missed heartbeats from client, timeout: 1s", directories.cluster() / "rabbitmq" / "rabbitmq.log"
    start = len(log.read_text())
    bare.queue(VALUES[:1])
    with pytest.raises(StreamLostError):
        bare.consume("ack_after_work", until_the_broker_gives_up, lambda: False, heartbeat=1)
    assert bare.admin.basic_get("purchases")[0].redelivered
    assert line in prose() and "pika.exceptions.StreamLostError" in prose()


def test_a_long_job_in_a_thread_keeps_its_connection(bare):
    def process(body):
        if body == VALUES[0]:
            time.sleep(LONG_JOB_S)

    bare.queue(VALUES)
    assert consume_all(bare, "work_in_a_thread", process, heartbeat=1, prefetch=1) == VALUES


@pytest.mark.parametrize("cell", ["starter", "solution"])
def test_the_exercise_s_settings_work(cell, bare, run_python):
    given, exercise = {}, material_of("15-rabbitmq").exercises["end-to-end"]
    run_python(getattr(exercise, cell), lesson=SimpleNamespace(check=lambda _, **sections: given.update(sections)))
    settings = {f"{section}.{key}": value for section, values in given.items() for key, value in values.items()}
    setup, sending = make_plan("rabbit-ack", settings).setup, given["producer"]
    assert given["queue"]["durable"]
    bare.queue(type=given["queue"]["type"])
    bare.publish(setup["app.producer"], Purchases(), mandatory=sending["mandatory"], persistent=sending["persistent"])
    assert consume_all(bare, setup["app.consumer"], prefetch=given["consumer"]["prefetch"]) == VALUES


def test_the_safe_publisher_raises_for_an_unroutable_purchase(bare, run_python):
    misaddressed = snippet("15", "safe-publisher").replacing('"purchases", body', '"purchase", body')
    with pytest.raises(UnroutableError) as raised:
        run_python(misaddressed, parameters=bare.parameters, body=b"a")
    assert raised.exconly() in prose()


def test_the_safe_consumer_survives_a_long_job_and_dead_letters_a_poison_pill(bare, run_python):
    def process(body):
        attempts.append(body)
        if body == b"long":
            time.sleep(LONG_JOB_S)
        if body == b"bad":
            raise ValueError

    def stop_at_the_dead_letter():
        try:
            dead.extend(bare.take(1, "purchases.dead"))
        finally:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)

    def stop(*_):
        raise Stop

    attempts, dead, parameters = [], [], copy(bare.parameters)
    for body in (b"long", b"good", b"bad"):
        run_python(snippet("15", "safe-publisher"), parameters=parameters, body=body)
    parameters.heartbeat = 1
    before = signal.signal(signal.SIGUSR1, stop)
    (watcher := threading.Thread(target=stop_at_the_dead_letter)).start()
    try:
        names = run_python(snippet("15", "safe-consumer"), parameters=parameters, process=process)
        names["connection"]._connection.ioloop.close()  # pika leaves its socket pair to the garbage collector.
        watcher.join()
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert (attempts, dead, bare.depth()) == ([b"long", b"good", *[b"bad"] * 21], [b"bad"], 0)
