predictions:
  crash:
    ask: >-
      Billing runs on Python's client with auto-commit. It is killed at order 45, in the batch from 40 to 59, and a new
      consumer takes over. What happens to that batch?
    claim: consumer-crash/harm
    choices:
      - text: The new consumer goes on at 45, and every order is charged once.
        expect: {lost: 0, duplicated: 0}
        reply: That would need somebody to know how far the loop had got. Only the dead process knew.
      - text: It starts the batch again, so 40 to 44 are charged twice.
        expect: {lost: 0, duplicated: 1..}
        reply: That is what Java's client does, and what most articles describe. Python's differs.
      - text: It starts after the batch, so 45 to 59 are never charged.
        expect: {lost: 2..}
      - text: Only order 45 is lost, since it was the one in progress.
        expect: {lost: 1}
        reply: Kafka does not know which order was in progress. It knows one number for the partition.
    explain: The client had committed the whole batch while the loop was still inside it. The new consumer believed that commit.

exercises:
  commit-each:
    goal: Mend the loop, so that a crash at any moment loses no order and repeats at most one. Auto-commit is off.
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
      def billing(consumer, process):
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  process(message)
                  here = consumer.position(consumer.assignment())
                  consumer.commit(offsets=here, asynchronous=False)


      lesson.check("commit-each", consumer_app=billing)
    hints:
      - The first order of a batch is charged, and the loop asks for its position. Which number does it get?
      - The position is past the whole batch, from the moment of the poll. In place of offsets, `commit` can be given a message.
    solution: |
      def billing(consumer, process):
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  process(message)
                  consumer.commit(message, asynchronous=False)


      lesson.check("commit-each", consumer_app=billing)
    explain: >-
      The position covers all that the client has handed out, and so does a `commit()` with no offsets. Inside the loop,
      either commits the whole batch after its first order. `commit(message)` sends that message's offset plus one. Waiting for the answer costs a round trip for each
      order, and a crash between the charge and the commit still repeats one.

  charge-once:
    goal: Charge every order exactly once, wherever the consumer crashes. Each order has an `id`, and its key names the customer.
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


      def billing(consumer, process, database):
          seen = set()
          while True:
              messages = consumer.consume(20, timeout=0.1)
              for message in messages:
                  order = loads(message.value())["id"]
                  if order not in seen:
                      with database:
                          process(message)  # Inserts the charge.
                      seen.add(order)
              if messages:
                  consumer.commit(asynchronous=False)


      lesson.check("charge-once", consumer_app=billing)
    hints:
      - The ids have to live as long as the charges do. Where are the charges?
      - >-
        Make a table with `database.execute("create table if not exists seen (id primary key)")`. If the id and the charge
        are written in two transactions, what does a crash between them do?
      - >-
        Inside `with database:`, run `database.execute("insert or ignore into seen values (?)", [order])`. Its `rowcount`
        is 1 for a new id and 0 for one that is there already.
    solution: |
      from json import loads


      def billing(consumer, process, database):
          database.execute("create table if not exists seen (id primary key)")
          while True:
              messages = consumer.consume(20, timeout=0.1)
              for message in messages:
                  order = loads(message.value())["id"]
                  with database:
                      if database.execute("insert or ignore into seen values (?)", [order]).rowcount:
                          process(message)
              if messages:
                  consumer.commit(asynchronous=False)


      lesson.check("charge-once", consumer_app=billing)
    explain: >-
      The id and the charge are kept together or not at all, so a repeated order finds its id exactly when it has been
      charged. Kafka still delivers at least once. Where the effect is a call to somebody else's service, pass the id along
      as an idempotency key, and let that service do the same.
