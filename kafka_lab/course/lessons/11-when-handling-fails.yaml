predictions:
  skipped:
    ask: The handler fails once on each of three orders, and the loop does not commit them. What becomes of those three?
    claim: skipped-failure/harm
    choices:
      - text: The next poll returns them again, and they are charged in their turn.
        expect: {lost: 0, duplicated: 0, reordered: 0}
        reply: A poll goes on from where the last one ended. It does not look at what was committed.
      - text: Kafka offers them again after a while, and they are charged late.
        expect: {lost: 0, duplicated: 0, reordered: 1..}
        reply: Many queues do that. For a consumer group, Kafka keeps no timer and no state for a single message.
      - text: The consumer goes back to the first of them, and charges the orders after it twice.
        expect: {lost: 0, duplicated: 1..}
        reply: Nothing sends a running consumer back unless its code asks for that.
      - text: They are never charged.
        expect: {lost: 1..}
    explain: The commit of the next order covered the one that had failed. Not even a restart would bring it back.

exercises:
  both-kinds:
    goal: >-
      Charge every order that can be charged, and dead-letter only the one that cannot. A passing failure is over by the
      third attempt. A crash may repeat orders, and must not lose one.
    may_change: [consumer_app]
    trials:
      - title: Three orders fail twice each, and then succeed
        scenario:
          name: passing-failures
          question: Does an order get a second and a third chance?
          happens: The handler fails twice on each of three messages.
          consumer: {enable.auto.commit: false}
          steps:
            - fail: {at: [5, 10, 15], times: 2}
            - send: 30
            - wait: caught-up
      - title: One order fails every time
        expect: {discarded: 1}
        scenario:
          name: poison-message
          question: Do the other orders get past one that always fails?
          happens: The handler fails on one message, however often it is tried.
          consumer: {enable.auto.commit: false}
          steps:
            - fail: {at: [10]}
            - send: 30
            - wait: assigned
            - wait: [processed: 29, elapsed: 15000]
      - title: Another order fails every time, and billing is killed while its dead letter is on the way
        expect: {discarded: 1, duplicated: 0..}
        scenario:
          name: dead-letter-in-flight
          question: Is the dead letter stored before the commit passes its order?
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
      def billing(consumer, process, producer, dead_letter_topic):
          def check(error, _):
              if error:
                  raise ConnectionError(f"the dead letter was not stored: {error}")

          while True:
              for message in consumer.consume(1, timeout=0.1):
                  try:
                      process(message)
                  except ConnectionError:
                      producer.produce(dead_letter_topic, message.value(), message.key(), on_delivery=check)
                      producer.flush()
                  consumer.commit(message, asynchronous=False)


      lesson.check("both-kinds", consumer_app=billing)
    hints:
      - Both kinds raise the same exception. What is the only way to tell them apart?
      - You still hold the message, so you need no seek. Call `process` again, a limited number of times.
      - A `for attempt in range(3)` loop can `break` on success. Its `else` runs when no attempt did.
      - If the third trial loses an order, the commit overtook the dead letter. `produce` only queues it, and `flush` waits.
    solution: |
      import time


      def billing(consumer, process, producer, dead_letter_topic):
          def check(error, _):
              if error:
                  raise ConnectionError(f"the dead letter was not stored: {error}")

          while True:
              for message in consumer.consume(1, timeout=0.1):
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
      Every order is charged or safely set aside before the commit passes it, and none holds its partition up for long. A
      real call that timed out may have succeeded, so retry only what is safe to repeat.
