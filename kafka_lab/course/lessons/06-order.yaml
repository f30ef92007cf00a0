predictions:
  retry:
    ask: Change 10 is refused for the moment, while change 11 is already on its way. What does the warehouse read?
    claim: retry-reorder/harm
    choices:
      - text: 10 and then 11. One partition keeps the order in which you sent.
        expect: {reordered: 0, duplicated: 0, lost: 0, failed: 0}
        reply: It keeps the order in which the leader appended. Nothing here tells the leader that 11 has to wait.
      - text: 11 and then 10.
        expect: {reordered: 1.., duplicated: 0}
      - text: Only 11. The refused change is dropped, and the shop gets an error.
        expect: {failed: 1..}
        reply: This kind of refusal passes, so the client tries again by itself. The shop never hears of it.
      - text: 11, then 10, then 11 again.
        expect: {duplicated: 1..}
        reply: The client sends again only what was not acknowledged, and 11 was.
    explain: The correction was stored first, and the mistake after it. Both were reported as a success.

exercises:
  in-order:
    goal: Have every change processed once, and each customer's changes in the order in which they were made.
    may_change: [producer, producer_app]
    trials:
      - title: One batch is refused, and retried
        claim: retry-reorder/harm
        with: {app.order: global}
        expect: {reordered: 0}
      - title: One customer makes sixty changes, the topic has three partitions, and one broker is slow
        expect: {reordered: 0}
        scenario:
          name: slow-partition
          question: Do one customer's changes stay in order when a partition is read late?
          topic: {partitions: 3}
          # With one customer, the global order is that customer's, whatever keys the answer stores.
          app: {keys: 1, order: global}
          steps:
            - hold: {link: fetch, broker: 2}
            - send: {count: 60, rate: 60}
            - wait: caught-up
            - heal: links
    starter: |
      def send_changes(producer, source):
          for message in source:
              producer.produce(message.topic, message.value, key=f"change-{message.id}")
              producer.poll(0)
          producer.flush()


      lesson.check("in-order", producer_app=send_changes, producer={"enable.idempotence": False})
    hints:
      - The first trial has one partition, so only a setting can help there. What lets the leader notice a gap?
      - In the second trial, which partitions do the customer's changes go to? Every change has a key of its own.
    solution: |
      def send_changes(producer, source):
          for message in source:
              producer.produce(message.topic, message.value, key=message.key)
              producer.poll(0)
          producer.flush()


      lesson.check("in-order", producer_app=send_changes, producer={"enable.idempotence": True})
    explain: >-
      The key brings a customer's changes into one log, and idempotence keeps them in order on the way there. A key that
      is unique to each message spreads the load well, and orders nothing.
