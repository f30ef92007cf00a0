predictions:
  restart:
    ask: >-
      RabbitMQ has confirmed a hundred orders, and they wait in a durable queue. Its process is killed, and starts again
      with its disk intact. What does the warehouse get?
    claim: rabbit-restart/harm
    choices:
      - text: All of them. The queue is durable, and each order was confirmed.
        expect: {lost: 0, failed: 0, duplicated: 0}
        reply: Durable describes the queue. A confirm says that the queue has the order, and not where it keeps it.
      - text: All but the last few, which had not reached the disk yet.
        expect: {lost: 1..99}
        reply: These orders were not on their way to a lasting place on the disk. Nobody had asked for that.
      - text: All of them, because checkout notices the restart and publishes them again.
        expect: {lost: 0, duplicated: 1..}
        reply: Checkout notices, but it has forgotten every order that was confirmed.
      - text: None. The queue is there, and it is empty.
        expect: {delivered: 0, lost.broker: 1..}
    explain: The queue survived, and its contents did not. Whether a message is kept is a setting of each message.

exercises:
  end-to-end:
    goal: Lose no order in any of the three places. An order that no queue takes has to fail, so that somebody knows.
    may_change: [producer, queue, consumer]
    trials:
      - title: The network swallows what checkout publishes
        claim: rabbit-publish/harm
        expect: {duplicated: 0..}
      - title: Ten orders have a routing key that no queue has
        claim: rabbit-publish/unroutable
        with: {producer.confirm: default}
        expect: {failed: 10}
      - title: The broker is killed with orders in the queue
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
      - Take one trial at a time, and ask who lets go of the order too soon. `confirm` takes `"confirms"` or `"transactions"`.
      - A confirm does not say that a queue took the order. Which setting makes the broker hand it back?
      - Under automatic acks the broker holds nothing that it could deliver again, whatever the prefetch is.
    solution: |
      lesson.check(
          "end-to-end",
          producer={"confirm": "confirms", "mandatory": True, "persistent": True},
          queue={"type": "quorum", "durable": True},
          consumer={"auto_ack": False, "prefetch": 10},
      )
    explain: >-
      Each holder now keeps the order until the next has answered for it. As with Kafka, that is at least once, so the
      warehouse still has to know a repeat by the order's id.
