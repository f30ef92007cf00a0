predictions:
  crash:
    ask: >-
      Billing uses the Python client with auto-commit. It is killed at purchase 45, in the batch from 40 to 59, and a new
      consumer takes over. What happens to that batch?
    claim: consumer-crash/harm
    choices:
      - text: The new consumer continues at 45, and every purchase is charged once.
        was: The new consumer goes on at 45, and every order is charged once.
        expect: {lost: 0, duplicated: 0}
        reply: Only the killed process knew that its loop had reached 45. It never told Kafka.
      - text: The new consumer starts the batch again, so 40 to 44 are charged twice.
        was: It starts the batch again, so 40 to 44 are charged twice.
        expect: {lost: 0, duplicated: 1..}
        reply: That happens with the Java client, which many articles describe. The Python client commits at a different moment.
      - text: The new consumer starts after the batch, so 45 to 59 are never charged.
        was: It starts after the batch, so 45 to 59 are never charged.
        expect: {lost: 2..}
      - text: Only purchase 45 is lost, because it was in progress.
        was: Only order 45 is lost, since it was the one in progress.
        expect: {lost: 1}
        reply: Kafka does not know which purchase was in progress. It knows only one committed offset per partition.
    explain: >-
      The client committed the whole batch while the loop was still working on it. The new consumer started from that
      committed offset.

exercises:
  commit-each:
    goal: Fix the loop, so that a crash at any moment loses no purchase and duplicates at most one. Auto-commit is off.
    may_change: [consumer_app]
    trials:
      - title: The consumer is killed in the middle of a batch
        claim: consumer-crash/commit-after
        expect: {duplicated: 0..1}
      - title: A commit never arrives, and the consumer is killed
        claim: commit-fails/synchronous
        expect: {duplicated: 0..1}
    crash_map:
      with: {consumer.enable.auto.commit: false}
      repeats: 1
    starter: |
      from confluent_kafka import KafkaException


      def billing(consumer, process):
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  if message.error():
                      raise KafkaException(message.error())
                  process(message)
                  here = consumer.position(consumer.assignment())
                  consumer.commit(offsets=here, asynchronous=False)


      lesson.check("commit-each", consumer_app=billing)
    hints:
      - The loop charges the first purchase of a batch, and then asks for its position. Which offset does it get?
      - >-
        When `consume` returns, the position is already past the whole batch. You can pass a message to `commit` instead of
        offsets.
    solution: |
      from confluent_kafka import KafkaException


      def billing(consumer, process):
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  if message.error():
                      raise KafkaException(message.error())
                  process(message)
                  consumer.commit(message, asynchronous=False)


      lesson.check("commit-each", consumer_app=billing)
    explain: >-
      The position covers every message that the client has returned, and so does a `commit()` without offsets. Inside the
      loop, both commit the whole batch after its first purchase. `commit(message)` commits that message's offset plus one.
      This costs one round trip per purchase, and a crash between the charge and the commit still duplicates one purchase.

  charge-once:
    goal: >-
      Charge every purchase exactly once, wherever the consumer crashes. Each purchase has an `id`, and its key names the
      customer.
    may_change: [consumer_app]
    trials:
      - title: The consumer is killed in the middle of a batch
        claim: consumer-crash/commit-after
        with: {app.keys: 10}
      - title: The work is done, the commit never arrives, and the consumer is killed
        claim: commit-fails/synchronous
        with: {app.keys: 10}
    crash_map:
      with: {consumer.enable.auto.commit: false, app.keys: 10}
    starter: |
      from json import loads

      from confluent_kafka import KafkaException


      def billing(consumer, process, database):
          seen = set()
          while True:
              messages = consumer.consume(20, timeout=0.1)
              for message in messages:
                  if message.error():
                      raise KafkaException(message.error())
                  purchase_id = loads(message.value())["id"]
                  if purchase_id not in seen:
                      with database:
                          process(message)  # Inserts the charge into the database.
                      seen.add(purchase_id)
              if messages:
                  consumer.commit(asynchronous=False)


      lesson.check("charge-once", consumer_app=billing)
    hints:
      - The crash that causes the duplicates also empties the set. The charges survive that crash. Where are they kept?
      - >-
        Create a table with `database.execute("create table if not exists seen (id primary key)")`. If you write the id and
        the charge in two transactions, what does a crash between them do?
      - >-
        Inside `with database:`, run `database.execute("insert or ignore into seen values (?)", [purchase_id])`. The
        `rowcount` of the result is 1 for a new id, and 0 for an id that is already in the table.
    solution: |
      from json import loads

      from confluent_kafka import KafkaException


      def billing(consumer, process, database):
          database.execute("create table if not exists seen (id primary key)")
          while True:
              messages = consumer.consume(20, timeout=0.1)
              for message in messages:
                  if message.error():
                      raise KafkaException(message.error())
                  purchase_id = loads(message.value())["id"]
                  with database:
                      if database.execute("insert or ignore into seen values (?)", [purchase_id]).rowcount:
                          process(message)
              if messages:
                  consumer.commit(asynchronous=False)


      lesson.check("charge-once", consumer_app=billing)
    explain: >-
      One transaction saves the id and the charge, so the table contains an id only if that purchase has been charged. After
      a crash, Kafka delivers the uncommitted purchases again, and the consumer skips those whose ids it finds.
