predictions:
  skipped:
    ask: The handler fails once on each of three purchases, and the loop does not commit them. What happens to those three?
    claim: skipped-failure/harm
    choices:
      - text: The next poll returns them again, and they are charged in the right order.
        was: The next poll returns them again, and they are charged in their turn.
        expect: {lost: 0, duplicated: 0, reordered: 0}
        reply: A poll continues from where the last poll ended. It does not look at the committed offset.
      - text: Kafka delivers them again after a timeout, and they are charged late.
        was: Kafka offers them again after a while, and they are charged late.
        expect: {lost: 0, duplicated: 0, reordered: 1..}
        reply: Many queues do that. For a consumer group, Kafka keeps no timer and no state for a single message.
      - text: The consumer goes back to the first of them, and charges the purchases after it twice.
        was: The consumer goes back to the first of them, and charges the orders after it twice.
        expect: {lost: 0, duplicated: 1..}
        reply: A running consumer goes back only after a seek or a rebalance, and neither happened.
      - text: They are never charged.
        expect: {lost: 1..}
    explain: The commit of the next purchase also covered the failed one. Even a restart would not deliver it again.

exercises:
  both-kinds:
    goal: >-
      Charge every purchase that can be charged, and send only the poison pill to the DLQ. After a transient error, the third
      attempt at the latest succeeds. A crash may duplicate purchases, but must not lose any.
    may_change: [consumer_app]
    trials:
      - title: Three purchases fail twice each, and then succeed
        scenario:
          name: passing-failures
          question: Does a purchase get a second and a third attempt?
          happens: The handler fails twice on each of three messages.
          consumer: {enable.auto.commit: false}
          steps:
            - fail: {at: [5, 10, 15], times: 2}
            - send: 30
            - wait: caught-up
      - title: One purchase fails every time
        expect: {discarded: 1}
        scenario:
          name: poison-message
          question: Are the other purchases processed when one always fails?
          happens: The handler fails on one message, however often it is tried.
          consumer: {enable.auto.commit: false}
          steps:
            - fail: {at: [10]}
            - send: 30
            - wait: assigned
            - wait: [processed: 29, elapsed: 15000]
      - title: Another purchase fails every time, and billing is killed before its dead letter reaches the broker
        expect: {discarded: 1, duplicated: 0..}
        scenario:
          name: dead-letter-in-flight
          question: Is the dead letter stored before the consumer commits past its purchase?
          happens: The network holds the dead letter back, and the consumer is killed.
          consumer: {enable.auto.commit: false}
          app: {consumers: 0}
          steps:
            - fail: {at: [17]}
            - send: 30
            - wait: replicated
            - hold: {link: produce, worker: consumer}
            - start: consumer
            - wait: [intercepted: 1, processed: 29, elapsed: 15000]
            - wait: [committed, elapsed: 1000]
            - kill: consumer
            - heal: links
            - start: consumer
            - wait: assigned
            - wait: [caught-up, elapsed: 15000]
    starter: |
      from confluent_kafka import KafkaException


      def billing(consumer, process, producer, dead_letter_topic):
          def check(error, _):
              if error:
                  raise ConnectionError(f"the dead letter was not stored: {error}")

          while True:
              for message in consumer.consume(1, timeout=0.1):
                  if message.error():
                      raise KafkaException(message.error())
                  try:
                      process(message)
                  except ConnectionError:
                      producer.produce(dead_letter_topic, message.value(), message.key(), on_delivery=check)
                      producer.flush()
                  consumer.commit(message, asynchronous=False)


      lesson.check("both-kinds", consumer_app=billing)
    hints:
      - Here both kinds of error raise the same exception. How can you find out whether an error is transient?
      - You still hold the message, so you do not need a seek. Call `process` again, a limited number of times.
      - A `for attempt in range(3)` loop can `break` on success. Its `else` block runs only if no attempt succeeded.
      - >-
        If the third trial loses a purchase, the commit reached Kafka before the dead letter did. `produce` only puts the dead
        letter into a buffer, and `flush` waits for its delivery report.
    solution: |
      import time

      from confluent_kafka import KafkaException


      def billing(consumer, process, producer, dead_letter_topic):
          def check(error, _):
              if error:
                  raise ConnectionError(f"the dead letter was not stored: {error}")

          while True:
              for message in consumer.consume(1, timeout=0.1):
                  if message.error():
                      raise KafkaException(message.error())
                  for pause in (0, 0.05, 0.1):
                      time.sleep(pause)
                      try:
                          process(message)
                          break
                      except ConnectionError:
                          pass
                  else:
                      producer.produce(dead_letter_topic, message.value(), message.key(), on_delivery=check)
                      producer.flush()
                  consumer.commit(message, asynchronous=False)


      lesson.check("both-kinds", consumer_app=billing)
    explain: >-
      The loop commits a purchase only when it is charged or stored in the DLQ. The number of attempts is limited, so no purchase
      blocks its partition for long. A real call that timed out may still have succeeded, so retry only calls that are idempotent.
