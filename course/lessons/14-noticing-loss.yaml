predictions:
  outage:
    ask: >-
      For three seconds, every charge fails, and billing commits nothing. Then the database is back, and purchases keep
      arriving. At the end, what is the lag, and which purchases were charged?
    claim: downstream-outage/steady
    choices:
      - text: Lag is back at zero, because billing has now charged the purchases from the outage.
        was: Lag is back at zero, because billing has caught up on the orders of the outage.
        expect: {final_lag: 0, lost: 0}
        reply: The lag does return to zero. But the loop never goes back to a purchase that failed.
      - text: Lag stays at the number of purchases that were not charged, so the graph shows the loss.
        was: Lag stays at the number of orders that were not charged, so you can read the loss off the graph.
        expect: {final_lag: 1.., lost: 1..}
        reply: >-
          Kafka does not know which purchases were charged. It stores one committed offset per partition, and the next
          successful charge moved that offset.
      - text: Lag is back at zero, and the purchases from the outage were never charged.
        was: Lag is back at zero, and the orders of the outage were never charged.
        expect: {final_lag: 0, lost: 1..}
    explain: The first commit after the outage skipped all the failed purchases at once, so the lag fell to zero.

exercises:
  mind-the-gap:
    goal: Use the sequence numbers to charge every purchase exactly once. Auto-commit stays on.
    may_change: [consumer_app]
    trials:
      - title: Billing crashes after its client has committed purchases that were not charged yet
        claim: consumer-crash/harm
      - title: The checkout's producer retries, and ten purchases are in the log twice
        claim: lost-ack/harm
    crash_map:
      with: {consumer.enable.auto.commit: true, consumer.auto.commit.interval.ms: 100}
    starter: |
      from json import loads

      from confluent_kafka import KafkaException


      def billing(consumer, process, database, topic):
          database.execute("create table if not exists done as select -1 as id, -1 as position")
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  if message.error():
                      raise KafkaException(message.error())
                  number = loads(message.value())["id"]
                  last, last_offset = database.execute("select id, position from done").fetchone()
                  if number != last + 1:
                      print(f"Purchase {number} follows purchase {last}, which was at offset {last_offset} of {topic}.")
                  with database:
                      process(message)
                      database.execute("update done set id = ?, position = ?", [number, message.offset()])


      lesson.check("mind-the-gap", consumer_app=billing)
    hints:
      - A number can be too low or too high. Which of the two is a duplicate, and what should billing do with it?
      - >-
        In the first trial, the missing purchases are still in the log, just after `last_offset`. Import `TopicPartition` from
        `confluent_kafka`. Then `consumer.seek(TopicPartition(topic, 0, offset))` makes the next poll start at that offset.
      - A seek does not change the batch that `consume` has already returned. Leave the `for` loop with `break`.
    solution: |
      from json import loads

      from confluent_kafka import KafkaException, TopicPartition


      def billing(consumer, process, database, topic):
          database.execute("create table if not exists done as select -1 as id, -1 as position")
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  if message.error():
                      raise KafkaException(message.error())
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
      A number that is too low is a duplicate, and a number that is too high shows a gap. Seeking back fixes a gap that the
      consumer caused. This solution has two limits. First, if the same gap appears again, the purchases are not in the log,
      and this code would seek back forever. A real service should raise an alert and continue. Second, the code sees a gap
      only when a later purchase arrives, so after a crash the last purchases wait for a new one. To fix that, seek to the
      saved offset whenever the consumer is assigned the partition.
