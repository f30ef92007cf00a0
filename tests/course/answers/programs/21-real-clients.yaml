at-least-once:
  starter: {fails: no-fault, says: exited with status 0 before it read any input}
  solution: {}
  a-commit-before-the-charge:
    fails: crash
    says: (was|were) lost
    replace:
      "        charge(json.loads(message.value()))\n": ""
      "asynchronous=False)\n": "asynchronous=False)\n        charge(json.loads(message.value()))\n"
  auto-commit:
    fails: crash
    says: (was|were) lost
    replace: {'"enable.auto.commit": False,': "", "consumer.commit(message, asynchronous=False)": ""}
  no-commit:
    fails: 2
    says: processed more than once
    replace: {"consumer.commit(message, asynchronous=False)": ""}
  the-default-offset-reset:
    fails: 2
    says: were lost
    replace: {'"auto.offset.reset": "earliest",': ""}
  no-check-for-none:
    in_ci: true
    fails: no-fault
    says: (?s)File "billing.py", line \d+.*'NoneType' object has no attribute 'error'
    replace: {"        if message is None:\n            continue\n": "", "poll(0.5)": "poll(0)"}
  no-check-for-an-error:
    fails: no-fault
    says: never calls `message.error\(\)`
    replace: {"error := message.error()": "error := None", "logging.warning": "logging.error"}
  a-loop-that-only-sleeps:
    fails: no-fault
    says: never connected to the lab's cluster
    files: {billing.py: "import time\nwhile True:\n    time.sleep(1)\n"}
  a-poll-and-no-charge:
    fails: no-fault
    says: no effect charged
    replace: {"charge(json.loads(message.value()))": "pass"}
  a-class-that-stores-offsets-and-logs:
    files:
      billing.py: |
        import json, logging, os, sys
        import confluent_kafka as kafka

        log = logging.getLogger("billing")

        class Billing:
            def __init__(self, servers):
                self.consumer = kafka.Consumer(
                    {"bootstrap.servers": servers, "group.id": "mine", "auto.offset.reset": "smallest",
                     "enable.auto.offset.store": "false"}, logger=log)

            def run(self):
                self.consumer.subscribe(["purchases"], on_assign=lambda _, given: log.info("Got %s", given))
                while True:
                    for each in self.consumer.consume(50, 1.0):
                        if each.error() is not None:
                            log.error("%s", each.error())
                            continue
                        log.info("Charging %s", each.value())
                        with open(os.environ["CHARGES"], "a") as charges:
                            print(json.loads(each.value())["purchaseId"], file=charges)
                        self.consumer.store_offsets(offsets=[kafka.TopicPartition(each.topic(), each.partition(), each.offset() + 1)])

        if __name__ == "__main__":
            logging.basicConfig(stream=sys.stdout, level=logging.DEBUG)
            Billing(os.environ["KAFKA_BOOTSTRAP_SERVERS"]).run()
  kafka-python:
    files:
      billing.py: |
        import json, os
        from kafka import KafkaConsumer

        consumer = KafkaConsumer(
            "purchases",
            bootstrap_servers=os.environ["KAFKA_BOOTSTRAP_SERVERS"].split(","),
            group_id="payments",
            auto_offset_reset="earliest",
            enable_auto_commit=False,
        )
        consumer.partitions_for_topic("purchases")  # Or it can hang as it joins: see the limits in docs/services.md.
        while True:
            if batches := consumer.poll(timeout_ms=200, max_records=10):
                with open(os.environ["CHARGES"], "a") as charges:
                    for records in batches.values():
                        charges.writelines(json.loads(record.value)["purchaseId"] + "\n" for record in records)
                consumer.commit()

shutdown:
  starter: {in_ci: true, fails: shutdown, says: processed more than once}
  solution: {in_ci: true}
  only-sigint:
    fails: shutdown
    says: processed more than once
    replace: {"signal.signal(signal.SIGTERM, lambda *_: stopping.set())\n": ""}
  atexit:
    from: starter
    fails: shutdown
    says: processed more than once
    replace: {"consumer.subscribe(": "import atexit\natexit.register(consumer.close)\nconsumer.subscribe("}
  an-exit-with-no-close:
    fails: shutdown
    says: processed more than once
    replace: {"    consumer.close()": "    os._exit(0)"}
  an-exit-inside-the-handler:
    fails: shutdown
    says: processed more than once
    replace: {"SIGTERM, lambda *_: stopping.set()": "SIGTERM, lambda *_: __import__('sys').exit(0)"}
  a-flag-that-the-loop-ignores:
    fails: shutdown
    says: did not exit after SIGTERM
    replace: {"while not stopping.is_set():": "while True:"}
  a-class-with-batches:
    files:
      billing.py: |
        import os, signal, time
        from confluent_kafka import Consumer, KafkaException

        class Billing:
            running = True

            def stop(self, number, frame):
                self.running = False

            def run(self):
                consumer = Consumer({"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"], "group.id": "b",
                                     "auto.offset.reset": "earliest", "enable.auto.commit": False})
                consumer.subscribe(["purchases"])
                with open(os.environ["CHARGES"], "ab", buffering=0) as charges:
                    while self.running:
                        messages = consumer.consume(20, 0.1)
                        for message in messages:
                            if message.error():
                                raise KafkaException(message.error())
                            time.sleep(0.005)
                            charges.write(message.value() + b"\n")
                        if messages:
                            consumer.commit(asynchronous=False)
                consumer.close()

        billing = Billing()
        signal.signal(signal.SIGTERM, billing.stop)
        billing.run()

rebalance:
  starter: {fails: rebalance, says: processed more than once|exited by itself}
  solution: {}
  the-callback-on-assign:
    fails: rebalance
    says: processed more than once|exited by itself
    replace: {"on_revoke=on_revoke": "on_assign=on_revoke"}
  only-on-lost:
    fails: rebalance
    says: processed more than once|exited by itself
    replace: {"on_revoke=on_revoke, on_lost=on_lost": "on_lost=on_revoke"}
  offsets-stored-and-work-dropped:
    fails: rebalance
    says: (was|were) lost
    replace:
      "    charge_batch()  # The client": "    [consumer.store_offsets(each) for each in batch]\n    batch.clear()  # The client"
  the-batch-dropped-for-the-next-owner:
    from: starter
    replace: {'["purchases"])': '["purchases"], on_revoke=lambda *_: batch.clear())'}
  the-new-group-protocol:
    replace: {'"group.id": "billing",': '"group.id": "billing", "group.protocol": "consumer",'}

deduplicate:
  starter: {fails: redelivery, says: processed more than once}
  solution: {}
  a-set-in-memory:
    from: starter
    fails: crash
    says: processed more than once
    replace:
      "def charge(purchase):\n": |
        seen = set()
        def charge(purchase):
            if purchase["purchaseId"] in seen:
                return
            seen.add(purchase["purchaseId"])
  the-offset-as-the-key:
    fails: redelivery
    says: processed more than once
    replace:
      "purchase_id TEXT PRIMARY KEY,": "place INTEGER PRIMARY KEY, purchase_id TEXT,"
      "VALUES (": "VALUES (:place, "
      "charge(json.loads(message.value()))": 'charge(json.loads(message.value()) | {"place": message.offset()})'
  a-key-with-no-conflict-clause:
    fails: redelivery
    says: (?s)kept exiting.*IntegrityError
    replace: {" ON CONFLICT DO NOTHING": ""}
  a-conflict-clause-with-no-key:
    fails: redelivery
    says: processed more than once
    replace: {" PRIMARY KEY": ""}
  a-table-of-ids:
    from: starter
    replace:
      "def charge(purchase):": "database.execute('CREATE TABLE IF NOT EXISTS seen (id TEXT UNIQUE)')\ndef charge(purchase):"
      "# One database transaction.\n": |
        #
                if not database.execute("INSERT OR IGNORE INTO seen VALUES (:purchaseId)", purchase).rowcount:
                    return

dead-letters:
  starter: {fails: poison, says: (?s)kept exiting.*InvalidPurchase}
  solution: {in_ci: true}
  only-a-log-line:
    fails: poison
    says: dead-letter topic holds 0 records
    replace: {"            dead_letter(message, cause)": "            logging.exception('Skipped')"}
  no-flush:
    fails: handler-fails
    says: 1 message was lost
    replace: {"    producer.flush()\n    if reports[0]:": "    producer.poll(0)\n    if any(reports):"}
  the-offset-stored-first:
    fails: handler-fails
    says: 1 message was lost
    replace: {"            dead_letter(message, cause)": "            consumer.store_offsets(message)\n            dead_letter(message, cause)"}
  a-flush-and-no-look-at-the-report:
    fails: 4
    says: 1 message was lost
    replace: {"if reports[0]:": "if False:"}
  a-failed-report-that-is-only-logged:
    fails: 4
    says: 1 message was lost
    replace: {"raise KafkaException(reports[0])": "logging.error('Not stored: %s', reports[0])"}
  a-write-that-is-retried-until-it-succeeds:
    replace: {"raise KafkaException(reports[0])": "stopping.wait(1)\n        dead_letter(message, cause)"}
  everything-to-the-dlq:
    fails: no-fault
    says: It sent them to the dead-letter topic
    replace: {"0 < cents < 10**9": "cents < 0"}
  tombstones-skipped-and-a-polled-report:
    replace:
      "    producer.flush()\n": "    while not reports:\n        producer.poll(0.1)\n"
      "            charge(parse(message.value()))": "            if message.value() is not None:\n                charge(parse(message.value()))"

producer:
  starter: {fails: crash, says: were lost}
  solution: {}
  no-idempotence:
    fails: lost-ack
    says: processed more than once
    replace: {'"enable.idempotence": True,': ""}
  a-flush-and-no-look-at-the-report:
    fails: outage
    says: (was|were) lost
    replace: {"if error := report.result(timeout=10):": "producer.flush()\n    if error := None:"}
  no-time-limit:
    fails: outage
    says: 0 requests got an error response
    replace: {'"delivery.timeout.ms": 4000,': "", "timeout=10)": ")"}
  always-an-error:
    fails: no-fault
    says: accepted none of the lab's requests
    replace: {"if error := report.result(timeout=10):": "if not (error := report.result()):"}
  acks-1-and-no-retries:
    fails: no-fault
    says: "`acks` is `1`. To pass, it must be `all`"
    replace: {'"acks": "all"': '"acks": 1', '"enable.idempotence": True': '"retries": 0'}
  a-queue-and-a-deadline-of-its-own:
    replace:
      '"delivery.timeout.ms": 4000,': ""
      "from concurrent.futures import Future": "import queue"
      "report = Future()": "report = queue.Queue()"
      "report.set_result(error)": "report.put(error)"
      "    if error := report.result(timeout=10):": |2
            try:
                error = report.get(timeout=5)
            except queue.Empty:
                error = "no report in time"
            if error:

transaction:
  starter: {fails: crash, says: processed more than once}
  solution: {}
  a-commit-by-the-consumer:
    fails: crash
    says: processed more than once
    replace:
      "    producer.send_offsets_to_transaction(offsets_after(batch), consumer.consumer_group_metadata())\n": ""
      "    producer.commit_transaction()\n": "    producer.commit_transaction()\n    consumer.commit(asynchronous=False)\n"
  the-consumer-commits-inside-the-transaction:
    fails: crash
    says: (was|were) lost
    replace:
      "producer.send_offsets_to_transaction(offsets_after(batch), consumer.consumer_group_metadata())": "consumer.commit(asynchronous=False)"
  one-id-for-all-instances:
    fails: rebalance
    says: (?s)exited by itself.*fenced
    replace: {"-{os.environ['INSTANCE']}": ""}
  the-offset-of-the-last-message:
    fails: crash
    says: processed more than once
    replace: {"message.offset() + 1": "message.offset()"}
  poll-and-the-position:
    replace:
      "consumer.consume(num_messages=100, timeout=0.1)": "[each for each in [consumer.poll(0.1)] if each is not None]"
      "send_offsets_to_transaction(offsets_after(batch),": "send_offsets_to_transaction(consumer.position(consumer.assignment()),"
