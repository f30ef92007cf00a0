predictions:
  retry:
    ask: >-
      The leader rejects change 10 with a transient error, and change 11 is already in flight. What does the warehouse
      read?
    claim: retry-reorder/harm
    choices:
      - text: 10 and then 11. One partition keeps the order in which you sent.
        expect: {reordered: 0, duplicated: 0, lost: 0, failed: 0}
        reply: >-
          A partition keeps the order in which the leader appended. Nothing here tells the leader that change 11 has to
          wait.
      - text: 11 and then 10.
        expect: {reordered: 1.., duplicated: 0}
      - text: Only 11. The refused change is dropped, and the shop gets an error.
        expect: {failed: 1..}
        reply: The error is transient, so the client retries automatically. The shop's code gets no error.
      - text: 11, then 10, then 11 again.
        expect: {duplicated: 1..}
        reply: The client retries only what was not acknowledged, and change 11 was acknowledged.
    explain: The leader stored the correction first and the mistake after it. Both delivery reports showed success.

exercises:
  in-order:
    goal: Make sure that every change is processed once, and that each customer's changes are processed in order.
    may_change: [producer, producer_app]
    trials:
      - title: One batch is rejected and retried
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
          for change in source:
              producer.produce(change.topic, change.value, key=f"change-{change.id}")
              producer.poll(0)
          producer.flush()


      lesson.check("in-order", producer_app=send_changes, producer={"enable.idempotence": False})
    hints:
      - The first trial has one partition, so only a setting can help. Which setting lets the leader detect a gap?
      - >-
        In the second trial, which partitions do the customer's changes go to? The starter gives every change a
        different key.
    solution: |
      def send_changes(producer, source):
          for change in source:
              producer.produce(change.topic, change.value, key=change.key)
              producer.poll(0)
          producer.flush()


      lesson.check("in-order", producer_app=send_changes, producer={"enable.idempotence": True})
    explain: >-
      The key sends all changes of a customer to one partition, and idempotence keeps them in order on the way there. A
      key that is different for each message spreads the load well, but it guarantees no order.
