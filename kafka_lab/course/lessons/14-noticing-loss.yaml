predictions:
  outage:
    ask: >-
      Billing fails on every order for three seconds, and commits none of those. Then the database is back, and orders go
      on arriving. What do the dashboard and the customers see at the end?
    claim: downstream-outage/steady
    choices:
      - text: Lag is back at zero, because billing has caught up on the orders of the outage.
        expect: {final_lag: 0, lost: 0}
        reply: The graph looks exactly like that. But nothing in the loop goes back to an order that has failed.
      - text: Lag stays at the number of orders that were not charged, so you can read the loss off the graph.
        expect: {final_lag: 1.., lost: 1..}
        reply: That would need Kafka to know which orders were charged. It knows one offset, and the next success moved it.
      - text: Lag is back at zero, and the orders of the outage were never charged.
        expect: {final_lag: 0, lost: 1..}
    explain: The first commit after the outage passed over all the failures at once, and took the lag to zero.

exercises:
  mind-the-gap:
    goal: Use the orders' numbers to charge every order exactly once. Auto-commit stays on.
    may_change: [consumer_app]
    trials:
      - title: Billing crashes after its client has committed past its work
        claim: consumer-crash/harm
      - title: Checkout's client retries, and ten orders are in the log twice
        claim: lost-ack/harm
    crash_map:
      with: {consumer.enable.auto.commit: true, consumer.auto.commit.interval.ms: 100}
    starter: |
      from json import loads


      def billing(consumer, process, database, topic):
          database.execute("create table if not exists done as select -1 as id, -1 as position")
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  number = loads(message.value())["id"]
                  last, last_offset = database.execute("select id, position from done").fetchone()
                  if number != last + 1:
                      print(f"Order {number} follows order {last}, which was at offset {last_offset} of {topic}.")
                  with database:
                      process(message)
                      database.execute("update done set id = ?, position = ?", [number, message.offset()])


      lesson.check("mind-the-gap", consumer_app=billing)
    hints:
      - A number can be too low or too high. Which of the two is a repeat, and what should become of it?
      - >-
        After a gap, the missing orders are still in the log, just after `last_offset`. With `TopicPartition` from
        `confluent_kafka`, `consumer.seek(TopicPartition(topic, 0, offset))` makes the next poll start at an offset.
      - A seek does not take back the batch that you already hold. Leave the `for` loop.
    solution: |
      from json import loads

      from confluent_kafka import TopicPartition


      def billing(consumer, process, database, topic):
          database.execute("create table if not exists done as select -1 as id, -1 as position")
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  number = loads(message.value())["id"]
                  last, last_offset = database.execute("select id, position from done").fetchone()
                  if number > last + 1:
                      consumer.seek(TopicPartition(topic, 0, last_offset + 1))
                      break
                  if number == last + 1:
                      with database:
                          process(message)
                          database.execute("update done set id = ?, position = ?", [number, message.offset()])


      lesson.check("mind-the-gap", consumer_app=billing)
    explain: >-
      A number that is too low is a repeat, and one that is too high is a gap. Going back mends a gap that the consumer
      made. If the same gap is there a second time, the orders are not in the log, so a real service then raises an
      alert and carries on, where this one would go round for ever. And a gap shows only when a later order comes, so
      after a crash the last orders wait for the next one. Seeking to the saved offset at every start closes that hole.
