programs:
  service-file:
    goal: >-
      The shipping service is correct, and its service file is not. Fix the file, so that the lab counts each label once and
      sees what happens to a purchase with no address.
    given:
      shipping.py: |
        """Creates a shipping label for each purchase."""

        import json
        import os
        import signal
        import sqlite3
        import threading
        from pathlib import Path

        from confluent_kafka import Consumer, KafkaException, Producer

        stopping = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stopping.set())

        data = Path(os.environ["SHIPPING_DATA"])
        log = (data / "shipping.log").open("a", buffering=1)
        database = sqlite3.connect(data / "shipping.db")
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE IF NOT EXISTS labels (purchase_id TEXT PRIMARY KEY, address TEXT)")

        kafka = {"bootstrap.servers": os.environ["SHIPPING_BROKERS"]}
        producer = Producer(kafka | {"enable.idempotence": True})
        consumer = Consumer(kafka | {"group.id": "shipping", "auto.offset.reset": "earliest", "enable.auto.offset.store": False})


        def ship(purchase):
            print("received", purchase["purchaseId"], file=log)
            if not purchase["address"]:
                raise ValueError("The address is empty")
            with database:
                database.execute("INSERT INTO labels VALUES (:purchaseId, :address) ON CONFLICT DO NOTHING", purchase)
            print("finished", purchase["purchaseId"], file=log)


        def reject(message):
            reports = []
            producer.produce("shipping-rejected", message.value(), message.key(), on_delivery=lambda e, _: reports.append(e))
            producer.flush()
            if reports[0]:
                raise KafkaException(reports[0])


        consumer.subscribe(["purchases"])
        try:
            while not stopping.is_set():
                if (message := consumer.poll(0.2)) is None:
                    continue
                if error := message.error():
                    if error.fatal():
                        raise KafkaException(error)
                    print("Kafka reports", error, file=log)
                    continue
                try:
                    ship(json.loads(message.value()))
                except (ValueError, TypeError, KeyError):
                    reject(message)
                consumer.store_offsets(message)
        finally:
            consumer.close()
    trials:
      - {name: no-fault, title: The service runs with no fault.}
      - {name: redelivery, title: "Some messages arrive twice, and the service deduplicates them."}
      - name: handler-fails
        title: One purchase has no address, and the service sends it to its dead-letter queue.
        expect: {discarded: 1}
    starter:
      service.yaml: |
        run: ["${python}", shipping.py]
        env:
          SHIPPING_BROKERS: ${bootstrap_servers}
          SHIPPING_DATA: ${scratch}
        input:
          topic: purchases
          value: '{"purchaseId": "${uuid}", "address": "1 Main Street"}'
        effects:
          labels: {file: "${scratch}/shipping.log"}
    hints:
      - The log has two lines for each purchase, and two more for a duplicate that the service ignores. Where is the real result?
      - 'A SQLite effect looks like `{sqlite: {file: "${scratch}/app.db", query: SELECT id FROM things}}`.'
      - Add `failing`, with a value whose address is empty. Add `dead_letters`, with the topic that `reject` writes to.
    solution:
      service.yaml: |
        run: ["${python}", shipping.py]
        env:
          SHIPPING_BROKERS: ${bootstrap_servers}
          SHIPPING_DATA: ${scratch}
        input:
          topic: purchases
          value: '{"purchaseId": "${uuid}", "address": "1 Main Street"}'
        failing: '{"purchaseId": "${uuid}", "address": ""}'
        dead_letters: shipping-rejected
        effects:
          labels: {sqlite: {file: "${scratch}/shipping.db", query: SELECT purchase_id FROM labels}}
    explain: >-
      The service did not change, but the result did. A log records attempts, and the table records results. Without
      `dead_letters`, the lab would report the rejected purchase as lost.
