exercises:
  order-service:
    goal: Every purchase is charged exactly once, under each of five faults and after a crash at any line.
    may_change: [producer, consumer, topic.min.insync.replicas, topic.replication.factor,
                 topic.unclean.leader.election.enable, producer_app, consumer_app]
    export: capstone.html
    trials:
      - title: "**The leader is alone.** The followers lose their connection to the leader, and then its disk fails."
        scenario:
          name: lonely-leader
          question: Does a purchase survive the loss of the only in-sync replica?
          app: {consumers: 0, keys: 6}
          steps:
            - send: 20
            - wait: replicated
            - cut: replication
            - send: 1
            - wait: {isr: 1}
            - send: 19
            - wait: answered-or-blocked
            - lose-disk: leader
            - heal: all
            - wait: in-sync
            - send: 20
      - title: "**An acknowledgement is lost.** The leader stores a batch, and then the connection breaks."
        scenario:
          name: missing-reply
          question: Is a purchase charged once when its acknowledgement is lost?
          app: {keys: 6}
          steps:
            - send: 20
            - wait: answered
            - cut: {link: acks, times: 1}
            - send: 10
            - wait: answered
            - send: 20
      - title: "**Checkout crashes** while its database has purchases that have not reached a broker."
        scenario:
          name: checkout-dies
          question: Is a purchase charged when checkout crashes just after saving it?
          app: {keys: 6}
          steps:
            - send: 20
            - wait: answered
            - wait: replicated
            - hold: produce
            - send: 10
            - wait: answered-or-blocked
            - kill: producer
            - heal: links
            - start: producer
            - send: 20
      - title: "**Billing crashes twice:** in the middle of a batch, and again just before it commits an offset."
        scenario:
          name: billing-dies
          question: Is a purchase charged once when billing crashes at the worst moments?
          app: {consumers: 0, keys: 6}
          steps:
            - send: 60
            - wait: replicated
            - stall: {at: 25, point: after-effect}
            - start: consumer
            - wait: stalled
            - wait: [committed, elapsed: 1000]
            - kill: consumer
            - stall: {at: 50, point: before-commit}
            - start: consumer
            - wait: [stalled, caught-up]
            - kill: consumer
            - start: consumer
      - title: "**Billing has transient errors.** `process` raises `ConnectionError` on a few purchases, twice on each."
        scenario:
          name: billing-stumbles
          question: Is a purchase charged when the first two attempts fail?
          app: {keys: 6}
          steps:
            - fail: {at: [7, 8, 31], times: 2}
            - send: 40
            - wait: replicated
            - wait: caught-up
    crash_map:
      title: "**A crash at any line.** Checkout and billing are killed just before each of their lines, one crash at a time."
      apps: [producer, consumer]
      with: {app.keys: 6}
    starter: |
      from confluent_kafka import KafkaException


      def checkout(producer, source, database, topic):
          database.execute("create table if not exists purchases (id primary key)")
          for purchases in source.batches():
              with database:
                  for purchase in purchases:
                      database.execute("insert into purchases values (?)", [purchase.id])
              for purchase in purchases:
                  producer.produce(topic, purchase.value, purchase.key)
          producer.flush()


      def billing(consumer, process, database):
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  if message.error():
                      raise KafkaException(message.error())
                  try:
                      with database:
                          process(message)
                  except ConnectionError as error:
                      print("could not charge:", error)


      lesson.check(
          "order-service",
          producer_app=checkout,
          consumer_app=billing,
          producer={"acks": 1},
          topic={"replication.factor": 3, "min.insync.replicas": 1, "unclean.leader.election.enable": True},
          consumer={"enable.auto.commit": True, "auto.commit.interval.ms": 100},
      )
    hints:
      - >-
        **The leader is alone** needs only settings. How many brokers must have a purchase before checkout can forget it?
        What should the leader do when fewer brokers are in sync? One setting belongs to the producer, and one to the topic.
      - >-
        **An acknowledgement is lost,** so the retry stores the same purchase at a second offset. The broker can drop that
        duplicate if the producer is idempotent. Or billing can deduplicate by id, which you will need anyway.
      - >-
        **Checkout crashes** in the middle of a dual write: one write goes to the database and one to Kafka. Use a
        transactional outbox. In the transaction that inserts the purchase, also insert its message into a second table. Send
        the rows of that table, also at start-up, and delete a row only when its delivery report shows success.
      - >-
        **Billing crashes twice.** A commit before the work loses purchases, and a commit after the work duplicates them. So
        commit after the work, and make billing an idempotent consumer. Insert the purchase's id,
        `json.loads(message.value())["id"]`, into a table with a primary key, in the same `with database:` as `process`.
      - >-
        **Billing has transient errors,** and Kafka does not deliver a failed message again by itself. Retry the purchase
        before you take the next one. An exception inside `with database:` also rolls back the id, so the retry is not
        skipped as a duplicate.
    solution: |
      import json
      import time

      from confluent_kafka import KafkaException


      def checkout(producer, source, database, topic):
          database.execute("create table if not exists purchases (id primary key)")
          database.execute("create table if not exists outbox (id primary key, key, value)")

          def clear(error, message):
              if not error:
                  with database:
                      database.execute("delete from outbox where id = ?", [json.loads(message.value())["id"]])

          def relay():
              while rows := database.execute("select key, value from outbox order by id").fetchall():
                  for key, value in rows:
                      producer.produce(topic, value, key, on_delivery=clear)
                  producer.flush()

          relay()  # Sends the rows that an earlier process did not send.
          for purchases in source.batches():
              with database:
                  for purchase in purchases:
                      database.execute("insert into purchases values (?)", [purchase.id])
                      row = [purchase.id, purchase.key, purchase.value]
                      database.execute("insert into outbox values (?, ?, ?)", row)
              relay()


      def billing(consumer, process, database):
          database.execute("create table if not exists billed (id primary key)")

          def bill(message):
              id = json.loads(message.value())["id"]
              while True:
                  try:
                      with database:  # The id and the charge are saved atomically.
                          if database.execute("insert or ignore into billed values (?)", [id]).rowcount:
                              process(message)
                      return
                  except ConnectionError:
                      time.sleep(0.05)

          while True:
              messages = consumer.consume(20, timeout=0.1)
              for message in messages:
                  if message.error():
                      raise KafkaException(message.error())
                  bill(message)
              if messages:
                  consumer.commit(asynchronous=False)


      lesson.check(
          "order-service",
          producer_app=checkout,
          consumer_app=billing,
          producer={"acks": "all", "enable.idempotence": True},
          topic={"replication.factor": 3, "min.insync.replicas": 2, "unclean.leader.election.enable": False},
          consumer={"enable.auto.commit": False},
      )
    explain: >-
      All five fixes follow one rule: each component keeps a purchase until the next component has safely stored it. Checkout
      keeps it in the outbox until Kafka acknowledges it. Kafka acknowledges it when all in-sync replicas have it, and there
      must be at least two. Billing commits the offset when the charge is in its database. Each of these steps can run twice,
      so billing deduplicates by id, in the same transaction as the charge. The result is at-least-once delivery with an
      exactly-once effect.
