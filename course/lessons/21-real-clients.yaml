programs:
  at-least-once:
    goal: Write a consumer that charges every purchase at least once, even if it is killed.
    service: &with-a-file |
      run: ["${python}", billing.py]
      env:
        KAFKA_BOOTSTRAP_SERVERS: ${bootstrap_servers}
        CHARGES: ${scratch}/charges.txt
      input:
        topic: purchases
        key: customer-${key}
        value: '{"purchaseId": "${uuid}", "cents": 100}'
      effects:
        charged: {file: "${scratch}/charges.txt"}
    trials:
      - no-fault
      - name: shutdown
        title: >-
          Purchases arrive before the group has committed an offset. The program must charge them. Later it is idle for
          six seconds and is killed, and it must not charge them again.
        new_group: true
        steps:
          - kill: service
          - send: good
          - start: service
          - send: good
          - wait: caught-up
          - wait: {ms: 6000}
          - kill: service
          - start: service
      - name: crash
        title: The program is killed in the middle of its work. Duplicates are allowed, and losses are not.
        expect: {duplicated: 0..}
    starter:
      billing.py: |
        import json
        import logging
        import os
        import time

        from confluent_kafka import Consumer, KafkaException

        logging.basicConfig(level=logging.INFO)


        def charge(purchase):
            time.sleep(0.005)  # Simulates a call to a payment provider.
            with open(os.environ["CHARGES"], "a") as charges:
                charges.write(f"{purchase['purchaseId']} {purchase['cents']}\n")


        # TODO: Create a Consumer. The cluster's address is os.environ["KAFKA_BOOTSTRAP_SERVERS"].
        # TODO: Subscribe to the topic "purchases".
        # TODO: In a loop: poll, check message.error(), call charge(json.loads(message.value())), and commit.
        # TODO: Close the consumer when the loop ends.
    hints:
      - The consumer needs four settings. They are `bootstrap.servers`, `group.id`, `auto.offset.reset` and `enable.auto.commit`.
      - "`poll(0.5)` returns `None` if no message arrives in half a second. Check for `None` before you call `message.error()`."
      - Set `enable.auto.commit` to `False`, and call `consumer.commit(message, asynchronous=False)` after `charge`.
    solution:
      billing.py: |
        import json
        import logging
        import os
        import time

        from confluent_kafka import Consumer, KafkaException

        logging.basicConfig(level=logging.INFO)


        def charge(purchase):
            time.sleep(0.005)  # Simulates a call to a payment provider.
            with open(os.environ["CHARGES"], "a") as charges:
                charges.write(f"{purchase['purchaseId']} {purchase['cents']}\n")


        consumer = Consumer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "group.id": "billing",
                "auto.offset.reset": "earliest",
                "enable.auto.commit": False,
            }
        )
        consumer.subscribe(["purchases"])
        try:
            while True:
                message = consumer.poll(0.5)
                if message is None:
                    continue
                if error := message.error():
                    if error.fatal():
                        raise KafkaException(error)
                    logging.warning("Kafka reports: %s", error)
                    continue
                charge(json.loads(message.value()))
                consumer.commit(message, asynchronous=False)
        finally:
            consumer.close()
    explain: >-
      The consumer commits an offset only after the charge, so a crash cannot skip a purchase. A crash between the charge and
      the commit still causes a duplicate. Step 4 fixes that.

  shutdown:
    goal: Make billing stop cleanly on SIGTERM, so that a deployment charges no purchase twice.
    service: *with-a-file
    trials:
      - no-fault
      - {name: shutdown, must_stop: true}
    starter:
      billing.py: |
        import json
        import logging
        import os
        import signal
        import threading
        import time

        from confluent_kafka import Consumer, KafkaException

        logging.basicConfig(level=logging.INFO)


        def charge(purchase):
            with open(os.environ["CHARGES"], "a") as charges:
                charges.write(f"{purchase['purchaseId']} {purchase['cents']}\n")
            time.sleep(0.005)  # Simulates the wait for a payment provider's response.


        consumer = Consumer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "group.id": "billing",
                "auto.offset.reset": "earliest",
                "enable.auto.offset.store": False,
                "auto.commit.interval.ms": 1000,
            }
        )
        consumer.subscribe(["purchases"])
        try:
            while True:  # TODO: End this loop after SIGTERM.
                message = consumer.poll(0.5)
                if message is None:
                    continue
                if error := message.error():
                    if error.fatal():
                        raise KafkaException(error)
                    logging.warning("Kafka reports: %s", error)
                    continue
                charge(json.loads(message.value()))
                consumer.store_offsets(message)
        finally:
            consumer.close()
    hints:
      - By default, SIGTERM ends a Python process at once. Python does not run the `finally` block.
      - The signal can arrive between `charge` and `store_offsets`. So the handler must not raise an exception or close the consumer.
      - >-
        Create `stopping = threading.Event()`, and call `signal.signal(signal.SIGTERM, lambda *_: stopping.set())`. Loop while
        `stopping` is not set.
    solution:
      billing.py: |
        import json
        import logging
        import os
        import signal
        import threading
        import time

        from confluent_kafka import Consumer, KafkaException

        logging.basicConfig(level=logging.INFO)
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())


        def charge(purchase):
            with open(os.environ["CHARGES"], "a") as charges:
                charges.write(f"{purchase['purchaseId']} {purchase['cents']}\n")
            time.sleep(0.005)  # Simulates the wait for a payment provider's response.


        consumer = Consumer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "group.id": "billing",
                "auto.offset.reset": "earliest",
                "enable.auto.offset.store": False,
                "auto.commit.interval.ms": 1000,
            }
        )
        consumer.subscribe(["purchases"])
        try:
            while not stopping.is_set():
                message = consumer.poll(0.5)
                if message is None:
                    continue
                if error := message.error():
                    if error.fatal():
                        raise KafkaException(error)
                    logging.warning("Kafka reports: %s", error)
                    continue
                charge(json.loads(message.value()))
                consumer.store_offsets(message)
        finally:
            consumer.close()
    explain: >-
      The handler only sets a flag, so the loop finishes its current message. Then `close()` commits the stored offsets and
      leaves the group.

  rebalance:
    goal: A second instance joins the group and leaves it. Charge every purchase exactly once, and keep running.
    service: *with-a-file
    trials:
      - no-fault
      - {name: rebalance, may_exit: false}
    starter:
      billing.py: |
        import json
        import logging
        import os
        import signal
        import threading
        import time

        from confluent_kafka import Consumer, KafkaException

        logging.basicConfig(level=logging.INFO)
        batch = []
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())


        def charge_batch():
            """Charges all purchases in the batch with one write, and then stores their offsets."""
            purchases = [json.loads(message.value()) for message in batch]
            with open(os.environ["CHARGES"], "a") as charges:
                charges.write("".join(f"{each['purchaseId']} {each['cents']}\n" for each in purchases))
            for message in batch:
                consumer.store_offsets(message)
            batch.clear()


        consumer = Consumer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "group.id": "billing",
                "auto.offset.reset": "earliest",
                "enable.auto.offset.store": False,
                "auto.commit.interval.ms": 1000,
            }
        )
        consumer.subscribe(["purchases"])  # TODO: Handle a rebalance.
        deadline = 0
        try:
            while not stopping.is_set():
                if batch and time.monotonic() > deadline:
                    charge_batch()
                message = consumer.poll(0.1)
                if message is None:
                    continue
                if error := message.error():
                    if error.fatal():
                        raise KafkaException(error)
                    logging.warning("Kafka reports: %s", error)
                    continue
                if not batch:
                    deadline = time.monotonic() + 0.7
                batch.append(message)
            charge_batch()
        finally:
            consumer.close()
    hints:
      - When a partition is revoked, the batch holds messages whose offsets are not stored. Who reads those messages next?
      - Pass `on_revoke=...` to `subscribe`. The client calls it with the consumer and the list of partitions.
      - In `on_revoke`, call `charge_batch()`. In `on_lost`, call `batch.clear()`.
    solution:
      billing.py: |
        import json
        import logging
        import os
        import signal
        import threading
        import time

        from confluent_kafka import Consumer, KafkaException

        logging.basicConfig(level=logging.INFO)
        batch = []
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())


        def charge_batch():
            """Charges all purchases in the batch with one write, and then stores their offsets."""
            purchases = [json.loads(message.value()) for message in batch]
            with open(os.environ["CHARGES"], "a") as charges:
                charges.write("".join(f"{each['purchaseId']} {each['cents']}\n" for each in purchases))
            for message in batch:
                consumer.store_offsets(message)
            batch.clear()


        def on_revoke(consumer, partitions):
            charge_batch()  # The client commits the stored offsets before it gives up the partitions.


        def on_lost(consumer, partitions):
            batch.clear()  # Another member may own them already, and it reads these messages again.


        consumer = Consumer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "group.id": "billing",
                "auto.offset.reset": "earliest",
                "enable.auto.offset.store": False,
                "auto.commit.interval.ms": 1000,
            }
        )
        consumer.subscribe(["purchases"], on_revoke=on_revoke, on_lost=on_lost)
        deadline = 0
        try:
            while not stopping.is_set():
                if batch and time.monotonic() > deadline:
                    charge_batch()
                message = consumer.poll(0.1)
                if message is None:
                    continue
                if error := message.error():
                    if error.fatal():
                        raise KafkaException(error)
                    logging.warning("Kafka reports: %s", error)
                    continue
                if not batch:
                    deadline = time.monotonic() + 0.7
                batch.append(message)
            charge_batch()
        finally:
            consumer.close()
    explain: >-
      `on_revoke` finishes the batch while this consumer still owns the partitions, so the next owner starts after it. This
      `on_lost` is correct because the client loses all its partitions at once. The trial does not call it.

  deduplicate:
    goal: Charge every purchase exactly once, even if it is in the topic twice or the program is killed.
    service: |
      run: ["${python}", billing.py]
      env:
        KAFKA_BOOTSTRAP_SERVERS: ${bootstrap_servers}
        DATABASE: ${scratch}/billing.db
      input:
        topic: purchases
        key: customer-${key}
        value: '{"purchaseId": "${uuid}", "cents": 100}'
      effects:
        charged: {sqlite: {file: "${scratch}/billing.db", query: SELECT purchase_id FROM charges}}
    trials: [no-fault, redelivery, crash]
    starter:
      billing.py: |
        import json
        import logging
        import os
        import signal
        import sqlite3
        import threading

        from confluent_kafka import Consumer, KafkaException

        logging.basicConfig(level=logging.INFO)
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())

        database = sqlite3.connect(os.environ["DATABASE"])
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE IF NOT EXISTS charges (purchase_id TEXT, cents INTEGER)")


        def charge(purchase):
            # TODO: Make a second call with the same purchase harmless.
            with database:  # One database transaction.
                database.execute("INSERT INTO charges VALUES (:purchaseId, :cents)", purchase)


        consumer = Consumer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "group.id": "billing",
                "auto.offset.reset": "earliest",
                "enable.auto.offset.store": False,
                "auto.commit.interval.ms": 1000,
            }
        )
        consumer.subscribe(["purchases"])
        try:
            while not stopping.is_set():
                message = consumer.poll(0.5)
                if message is None:
                    continue
                if error := message.error():
                    if error.fatal():
                        raise KafkaException(error)
                    logging.warning("Kafka reports: %s", error)
                    continue
                charge(json.loads(message.value()))
                consumer.store_offsets(message)
        finally:
            consumer.close()
    hints:
      - A `set` in memory is empty after a crash. Where can billing remember an id together with the charge?
      - The two copies of a purchase have different offsets. Only `purchaseId` is the same.
      - Make `purchase_id` the `PRIMARY KEY`, and add `ON CONFLICT DO NOTHING` to the `INSERT`.
    solution:
      billing.py: |
        import json
        import logging
        import os
        import signal
        import sqlite3
        import threading

        from confluent_kafka import Consumer, KafkaException

        logging.basicConfig(level=logging.INFO)
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())

        database = sqlite3.connect(os.environ["DATABASE"])
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE IF NOT EXISTS charges (purchase_id TEXT PRIMARY KEY, cents INTEGER)")


        def charge(purchase):
            with database:  # One database transaction.
                database.execute("INSERT INTO charges VALUES (:purchaseId, :cents) ON CONFLICT DO NOTHING", purchase)


        consumer = Consumer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "group.id": "billing",
                "auto.offset.reset": "earliest",
                "enable.auto.offset.store": False,
                "auto.commit.interval.ms": 1000,
            }
        )
        consumer.subscribe(["purchases"])
        try:
            while not stopping.is_set():
                message = consumer.poll(0.5)
                if message is None:
                    continue
                if error := message.error():
                    if error.fatal():
                        raise KafkaException(error)
                    logging.warning("Kafka reports: %s", error)
                    continue
                charge(json.loads(message.value()))
                consumer.store_offsets(message)
        finally:
            consumer.close()
    explain: >-
      The id and the charge are one row, so the database saves both or neither. Kafka still delivers a message more than
      once, but the second delivery changes nothing.

  dead-letters:
    goal: Send each invalid message to `purchases-dlq`, continue with the next message, and lose nothing.
    service: |
      run: ["${python}", billing.py]
      env:
        KAFKA_BOOTSTRAP_SERVERS: ${bootstrap_servers}
        DATABASE: ${scratch}/billing.db
      input:
        topic: purchases
        key: customer-${key}
        value: '{"purchaseId": "${uuid}", "cents": 100}'
      effects:
        charged: {sqlite: {file: "${scratch}/billing.db", query: SELECT purchase_id FROM charges}}
      failing: '{"purchaseId": "${uuid}", "cents": -1}'
      dead_letters: purchases-dlq
    trials:
      - no-fault
      - name: poison
        title: A poison pill and a tombstone arrive between valid purchases.
        dead_letters: 1
      - name: handler-fails
        title: A purchase has a negative amount. The program is killed while its write to the DLQ is delayed.
        expect: {discarded: 1}
        steps:
          - send: good
          - wait: caught-up
          - hold: produce
          - send: failing
          - send: good
          - wait: {until: intercepted, ms: 5000}
          - wait: {ms: 2500}
          - kill: service
          - heal: links
          - start: service
      - name: handler-fails
        title: The DLQ rejects every write. The program may exit or wait, but it must not skip the invalid purchase.
        topics: {purchases-dlq: {max.message.bytes: "1"}}
        expect: {pending: 0..}
    starter:
      billing.py: |
        import json
        import logging
        import os
        import signal
        import sqlite3
        import threading

        from confluent_kafka import Consumer, KafkaException, Producer

        logging.basicConfig(level=logging.INFO)
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())

        database = sqlite3.connect(os.environ["DATABASE"])
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE IF NOT EXISTS charges (purchase_id TEXT PRIMARY KEY, cents INTEGER)")


        class InvalidPurchase(Exception):
            """A permanent error: another attempt would fail in the same way."""


        def parse(value):
            try:
                purchase = json.loads(value)  # A tombstone's value is None, which raises TypeError.
                purchase_id, cents = purchase["purchaseId"], purchase["cents"]
            except (ValueError, TypeError, KeyError, RecursionError) as error:
                raise InvalidPurchase(f"Cannot decode the value: {error}") from error
            if not (isinstance(purchase_id, str) and purchase_id and purchase_id.isprintable()):
                raise InvalidPurchase("The id is not valid")
            if not (type(cents) is int and 0 < cents < 10**9):
                raise InvalidPurchase("The amount is not valid")
            return purchase


        def charge(purchase):
            with database:  # One database transaction.
                database.execute("INSERT INTO charges VALUES (:purchaseId, :cents) ON CONFLICT DO NOTHING", purchase)


        # TODO: Create a Producer, and write a function that sends a message to "purchases-dlq".

        consumer = Consumer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "group.id": "billing",
                "auto.offset.reset": "earliest",
                "enable.auto.offset.store": False,
                "auto.commit.interval.ms": 1000,
            }
        )
        consumer.subscribe(["purchases"])
        try:
            while not stopping.is_set():
                message = consumer.poll(0.5)
                if message is None:
                    continue
                if error := message.error():
                    if error.fatal():
                        raise KafkaException(error)
                    logging.warning("Kafka reports: %s", error)
                    continue
                charge(parse(message.value()))  # TODO: Handle InvalidPurchase.
                consumer.store_offsets(message)
        finally:
            consumer.close()
    hints:
      - Catch `InvalidPurchase` around `charge(parse(...))`. Produce the message's key and value to `purchases-dlq`.
      - "`produce` only adds the message to a queue in memory. What is lost if the offset is committed and the program is killed?"
      - Pass `on_delivery` to `produce`, and call `flush()`. If the report has an error, raise it. Store the offset only after that.
    solution:
      billing.py: |
        import json
        import logging
        import os
        import signal
        import sqlite3
        import threading

        from confluent_kafka import Consumer, KafkaException, Producer

        logging.basicConfig(level=logging.INFO)
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())

        database = sqlite3.connect(os.environ["DATABASE"])
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE IF NOT EXISTS charges (purchase_id TEXT PRIMARY KEY, cents INTEGER)")


        class InvalidPurchase(Exception):
            """A permanent error: another attempt would fail in the same way."""


        def parse(value):
            try:
                purchase = json.loads(value)  # A tombstone's value is None, which raises TypeError.
                purchase_id, cents = purchase["purchaseId"], purchase["cents"]
            except (ValueError, TypeError, KeyError, RecursionError) as error:
                raise InvalidPurchase(f"Cannot decode the value: {error}") from error
            if not (isinstance(purchase_id, str) and purchase_id and purchase_id.isprintable()):
                raise InvalidPurchase("The id is not valid")
            if not (type(cents) is int and 0 < cents < 10**9):
                raise InvalidPurchase("The amount is not valid")
            return purchase


        def charge(purchase):
            with database:  # One database transaction.
                database.execute("INSERT INTO charges VALUES (:purchaseId, :cents) ON CONFLICT DO NOTHING", purchase)


        def dead_letter(message, cause):
            """Returns only when Kafka has acknowledged the copy."""
            origin = f"{message.topic()}/{message.partition()}/{message.offset()}"
            logging.error("Sending %s to the dead-letter queue: %s", origin, cause)
            reports = []
            producer.produce(
                "purchases-dlq",
                key=message.key(),
                value=message.value(),
                headers=[*(message.headers() or []), ("origin", origin), ("error", str(cause))],
                on_delivery=lambda error, _: reports.append(error),
            )
            producer.flush()
            if reports[0]:
                raise KafkaException(reports[0])


        producer = Producer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "enable.idempotence": True,
                "delivery.timeout.ms": 20000,  # Well below max.poll.interval.ms, because flush() blocks the loop.
            }
        )
        consumer = Consumer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "group.id": "billing",
                "auto.offset.reset": "earliest",
                "enable.auto.offset.store": False,
                "auto.commit.interval.ms": 1000,
            }
        )
        consumer.subscribe(["purchases"])
        try:
            while not stopping.is_set():
                message = consumer.poll(0.5)
                if message is None:
                    continue
                if error := message.error():
                    if error.fatal():
                        raise KafkaException(error)
                    logging.warning("Kafka reports: %s", error)
                    continue
                try:
                    charge(parse(message.value()))
                except InvalidPurchase as cause:
                    dead_letter(message, cause)
                consumer.store_offsets(message)
        finally:
            consumer.close()
    explain: >-
      Billing stores the offset only when the purchase is in the database or in the DLQ. Any other error ends the program
      before it stores the offset, so the next instance reads the message again. You can use this consumer as the basis
      of a real service.

  producer:
    goal: >-
      Respond with 201 only when Kafka has the purchase, and write no purchase twice. If Kafka has not acknowledged a
      purchase after about five seconds, respond with 503.
    service: |
      run: ["${python}", checkout.py]
      env:
        KAFKA_BOOTSTRAP_SERVERS: ${bootstrap_servers}
        PORT: ${port}
      input:
        http:
          url: http://127.0.0.1:${port}/purchases
          body: '{"purchaseId": "${uuid}", "customer": "customer-${key}", "cents": 100}'
      effects:
        published: {topic: purchases}
    observed: {acks: all}
    trials:
      - no-fault
      - name: crash
        title: >-
          The program is killed while its writes are delayed. A request may fail, but Kafka must have every purchase that
          got a 201.
        expect: {failed: 0..}
      - name: lost-ack
        title: A broker stores a write, and its acknowledgement never arrives.
        expect: {failed: 0..}
      - name: outage
        title: For seven seconds, no write reaches a broker. The program must respond with an error.
        expect: {failed: 0..}
        error_responses: 1
        steps:
          - send: good
          - wait: caught-up
          - cut: produce
          - send: {seconds: 0}
          - wait: {until: intercepted, missed: The program sent no write to Kafka.}
          - wait: {ms: 7000}
          - heal: links
    starter:
      checkout.py: |
        import json
        import logging
        import os
        import signal
        import threading
        from concurrent.futures import Future
        from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

        from confluent_kafka import KafkaException, Producer

        logging.basicConfig(level=logging.INFO)
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())

        # TODO: Add the settings for idempotence and for the time limit.
        producer = Producer({"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]})


        def publish(key, value):
            # TODO: Return only when Kafka has acknowledged the message. If the delivery fails, raise KafkaException.
            producer.produce("purchases", key=key, value=value)


        def read_purchase(request):
            """Returns the customer and the JSON text."""
            length = int(request.headers.get("Content-Length", 0))
            if not 0 < length <= 10_000:
                raise ValueError("The body is empty or too large")
            body = request.rfile.read(length)
            purchase = json.loads(body)
            if not purchase["purchaseId"]:  # The caller chooses the id, so that a retry has the same one.
                raise ValueError("The id is empty")
            return str(purchase["customer"]).encode(), body


        class Checkout(BaseHTTPRequestHandler):
            timeout = 10  # A silent HTTP client must not block the shutdown.

            def do_POST(self):  # Each request has its own thread.
                try:
                    publish(*read_purchase(self))
                    status = 201
                except (ValueError, TypeError, KeyError, RecursionError):
                    status = 400
                except (KafkaException, BufferError, TimeoutError) as error:
                    logging.error("A purchase was not confirmed: %r", error)
                    status = 503
                self.send_response(status)
                self.end_headers()


        def serve():
            with server:
                while not stopping.is_set():
                    server.handle_request()


        server = ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Checkout)
        server.timeout = 0.1
        server.daemon_threads = False  # Closing the server waits for the requests in progress.
        web = threading.Thread(target=serve)
        web.start()
        try:
            while web.is_alive():
                producer.poll(0.1)  # Calls the delivery callbacks. It raises KafkaException after a fatal error.
        finally:
            stopping.set()
            if remaining := producer.flush(10):
                logging.error("%d messages have no delivery report", remaining)
    hints:
      - Set `enable.idempotence` to `True`, and `delivery.timeout.ms` to `4000`.
      - The main thread calls the `on_delivery` callback with `(error, message)`. The request's thread has to wait for that call.
      - >-
        Create `report = Future()`, and pass `on_delivery=lambda error, _: report.set_result(error)`. Then `report.result()`
        waits, and returns the error or `None`.
    solution:
      checkout.py: |
        import json
        import logging
        import os
        import signal
        import threading
        from concurrent.futures import Future
        from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

        from confluent_kafka import KafkaException, Producer

        logging.basicConfig(level=logging.INFO)
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())

        producer = Producer(
            {
                "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
                "acks": "all",
                "enable.idempotence": True,
                "delivery.timeout.ms": 4000,
                "partitioner": "murmur2_random",  # Puts a key in the same partition as the Java client does.
            }
        )


        def publish(key, value):
            report = Future()
            producer.produce("purchases", key=key, value=value, on_delivery=lambda error, _: report.set_result(error))
            if error := report.result(timeout=10):  # The limit matters only if the main thread has stopped polling.
                raise KafkaException(error)


        def read_purchase(request):
            """Returns the customer and the JSON text."""
            length = int(request.headers.get("Content-Length", 0))
            if not 0 < length <= 10_000:
                raise ValueError("The body is empty or too large")
            body = request.rfile.read(length)
            purchase = json.loads(body)
            if not purchase["purchaseId"]:  # The caller chooses the id, so that a retry has the same one.
                raise ValueError("The id is empty")
            return str(purchase["customer"]).encode(), body


        class Checkout(BaseHTTPRequestHandler):
            timeout = 10  # A silent HTTP client must not block the shutdown.

            def do_POST(self):  # Each request has its own thread.
                try:
                    publish(*read_purchase(self))
                    status = 201
                except (ValueError, TypeError, KeyError, RecursionError):
                    status = 400
                except (KafkaException, BufferError, TimeoutError) as error:
                    logging.error("A purchase was not confirmed: %r", error)
                    status = 503
                self.send_response(status)
                self.end_headers()


        def serve():
            with server:
                while not stopping.is_set():
                    server.handle_request()


        server = ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Checkout)
        server.timeout = 0.1
        server.daemon_threads = False  # Closing the server waits for the requests in progress.
        web = threading.Thread(target=serve)
        web.start()
        try:
            while web.is_alive():
                producer.poll(0.1)  # Calls the delivery callbacks. It raises KafkaException after a fatal error.
        finally:
            stopping.set()
            if remaining := producer.flush(10):
                logging.error("%d messages have no delivery report", remaining)
    explain: >-
      Each request waits for its own delivery report, and concurrent requests still share batches. A 503 does not prove that
      Kafka lacks the purchase, because a broker may have stored it just before the timeout. So the caller must retry with
      the same `purchaseId`, and billing deduplicates it.

  transaction:
    goal: Write exactly one receipt for each purchase, even if the program is killed or a second instance starts.
    service: |
      run: ["${python}", receipts.py]
      env:
        KAFKA_BOOTSTRAP_SERVERS: ${bootstrap_servers}
        INSTANCE: ${port}  # It differs between the instances, and stays the same after a restart.
      input:
        topic: purchases
        key: customer-${key}
        value: '{"purchaseId": "${uuid}", "cents": 100}'
      effects:
        receipts: {topic: receipts}
    observed: {transactions: true}
    trials:
      - no-fault
      - crash
      - {name: rebalance, may_exit: false}
    starter:
      receipts.py: |
        import logging
        import os
        import signal
        import threading

        from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

        logging.basicConfig(level=logging.INFO)
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())

        kafka = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]}
        producer = Producer(kafka | {"enable.idempotence": True})  # TODO: Make it transactional.
        consumer = Consumer(
            kafka
            | {
                "group.id": "receipts",
                "auto.offset.reset": "earliest",
                "enable.auto.commit": False,
                "isolation.level": "read_committed",
            }
        )


        def next_batch():
            batch = []
            for message in consumer.consume(num_messages=100, timeout=0.1):
                if not (error := message.error()):
                    batch.append(message)
                elif error.fatal():
                    raise KafkaException(error)
                else:
                    logging.warning("Kafka reports: %s", error)
            return batch


        def offsets_after(batch):
            """A committed offset is the offset of the next message to read."""
            ends = {(message.topic(), message.partition()): message.offset() + 1 for message in batch}
            return [TopicPartition(topic, partition, offset) for (topic, partition), offset in ends.items()]


        def forward(batch):
            # TODO: Write the receipts and commit the offsets in one transaction.
            reports = []
            for message in batch:
                receipt = b"Receipt for " + (message.value() or b"")
                producer.produce("receipts", key=message.key(), value=receipt, on_delivery=lambda e, _: reports.append(e))
            producer.flush()
            if errors := [error for error in reports if error]:
                raise KafkaException(errors[0])
            consumer.commit(offsets=offsets_after(batch), asynchronous=False)


        consumer.subscribe(["purchases"])
        try:
            while not stopping.is_set():
                if batch := next_batch():
                    forward(batch)
        finally:
            consumer.close()
    hints:
      - Give the producer a `transactional.id` that contains `os.environ["INSTANCE"]`. Call `init_transactions()` once.
      - "`consumer.commit` is not part of the transaction. The producer has to commit the offsets."
      - >-
        Call `begin_transaction()`, produce the receipts, call
        `send_offsets_to_transaction(offsets_after(batch), consumer.consumer_group_metadata())`, and then `commit_transaction()`.
    solution:
      receipts.py: |
        import logging
        import os
        import signal
        import threading

        from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

        logging.basicConfig(level=logging.INFO)
        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())
        signal.signal(signal.SIGINT, lambda *_: stopping.set())

        kafka = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]}
        producer = Producer(kafka | {"transactional.id": f"receipts-{os.environ['INSTANCE']}"})
        producer.init_transactions()
        consumer = Consumer(
            kafka
            | {
                "group.id": "receipts",
                "auto.offset.reset": "earliest",
                "enable.auto.commit": False,
                "isolation.level": "read_committed",
            }
        )


        def next_batch():
            batch = []
            for message in consumer.consume(num_messages=100, timeout=0.1):
                if not (error := message.error()):
                    batch.append(message)
                elif error.fatal():
                    raise KafkaException(error)
                else:
                    logging.warning("Kafka reports: %s", error)
            return batch


        def offsets_after(batch):
            """A committed offset is the offset of the next message to read."""
            ends = {(message.topic(), message.partition()): message.offset() + 1 for message in batch}
            return [TopicPartition(topic, partition, offset) for (topic, partition), offset in ends.items()]


        def forward(batch):
            """An error ends the program. The transaction is then aborted, and the batch is read again."""
            producer.begin_transaction()
            for message in batch:
                producer.produce("receipts", key=message.key(), value=b"Receipt for " + (message.value() or b""))
            producer.send_offsets_to_transaction(offsets_after(batch), consumer.consumer_group_metadata())
            producer.commit_transaction()


        consumer.subscribe(["purchases"])
        try:
            while not stopping.is_set():
                if batch := next_batch():
                    forward(batch)
        finally:
            consumer.close()
    explain: >-
      The receipts and the offsets are committed atomically. `commit_transaction()` flushes the producer and raises an
      exception if a delivery failed, so this program needs no delivery callback.
