predictions:
  restart:
    ask: >-
      RabbitMQ has confirmed a hundred purchases, which are in a durable queue. The broker's process is killed, and
      restarts with its disk intact. Which purchases does the warehouse get?
    claim: rabbit-restart/harm
    choices:
      - text: All of them. The queue is durable, and each purchase was confirmed.
        was: All of them. The queue is durable, and each order was confirmed.
        expect: {lost: 0, failed: 0, duplicated: 0}
        reply: Durable applies only to the queue itself. A confirm means that the queue has the purchase, not that the purchase survives a restart.
      - text: All but the last few, which had not reached the disk yet.
        expect: {lost: 1..99}
        reply: Timing is not the cause. The checkout did not mark these purchases as persistent, so the broker discards all of them.
      - text: All of them, because checkout notices the restart and publishes them again.
        expect: {lost: 0, duplicated: 1..}
        reply: The checkout reconnects, but it does not publish a confirmed purchase again.
      - text: None. The queue is there, and it is empty.
        expect: {delivered: 0, lost.broker: 1..}
    explain: The queue survived the restart, but its messages did not. A classic queue keeps only the messages that the publisher marked as persistent.

exercises:
  end-to-end:
    goal: Lose no purchase in the producer, the broker or the consumer. If a purchase matches no queue, the checkout must get an error.
    may_change: [producer, queue, consumer]
    trials:
      - title: The network drops what the checkout publishes
        claim: rabbit-publish/harm
        expect: {duplicated: 0..}
      - title: Ten purchases have a routing key that matches no queue
        claim: rabbit-publish/unroutable
        with: {producer.confirm: default}
        expect: {failed: 10}
      - title: The broker is killed with purchases in the queue
        claim: rabbit-restart/harm
        with: {producer.confirm: default, queue.durable: default}
        expect: {duplicated: 0..}
      - title: The warehouse is killed in the middle of its work
        claim: rabbit-ack/harm
        with: {consumer.auto.ack: default}
        expect: {duplicated: 0..}
    starter: |
      lesson.check(
          "end-to-end",
          producer={"confirm": "none", "mandatory": False, "persistent": False},
          queue={"type": "classic", "durable": True},
          consumer={"auto_ack": True, "prefetch": 10},
      )
    hints:
      - Look at one trial at a time, and find out who discards the purchase too early. `confirm` can be `"confirms"` or `"transactions"`.
      - A confirm does not mean that a queue has the purchase. Which setting makes the broker return an unroutable message?
      - With `auto_ack`, the broker deletes each message when it sends it, so it cannot redeliver it. The prefetch does not change that.
    solution: |
      lesson.check(
          "end-to-end",
          producer={"confirm": "confirms", "mandatory": True, "persistent": True},
          queue={"type": "quorum", "durable": True},
          consumer={"auto_ack": False, "prefetch": 10},
      )
    explain: >-
      The checkout keeps each purchase until the broker confirms it, and the broker keeps it until the warehouse
      acknowledges it. As with Kafka, this is at-least-once delivery, so the warehouse must still deduplicate by the
      purchase's id.
