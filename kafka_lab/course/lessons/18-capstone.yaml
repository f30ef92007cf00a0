exercises:
  order-service:
    goal: Every order that checkout takes is billed exactly once, under each of five faults and after a crash at any line.
    may_change: [producer, consumer, topic.min.insync.replicas, topic.replication.factor,
                 topic.unclean.leader.election.enable, producer_app, consumer_app]
    export: capstone.html
    trials:
      - title: "**The lonely leader.** The followers lose touch with the leader, and then its disk dies."
        scenario:
          name: lonely-leader
          question: Does an order survive the only broker that was in sync?
          app: {consumers: 0, keys: 6}
          steps:
            - send: 20
            - wait: replicated
            - cut: replication
            - send: 1
            - wait: {isr: 1}
            - send: 19
            - wait: answered-or-blocked
            - lose-disk: leader
            - heal: all
            - wait: in-sync
            - send: 20
      - title: "**The missing reply.** A batch is stored, and the connection breaks before checkout hears so."
        scenario:
          name: missing-reply
          question: Is an order billed once when its acknowledgement goes missing?
          app: {keys: 6}
          steps:
            - send: 20
            - wait: answered
            - cut: {link: acks, times: 1}
            - send: 10
            - wait: answered
            - send: 20
      - title: "**Checkout dies** with orders in its database that have not reached a broker."
        scenario:
          name: checkout-dies
          question: Is an order billed when checkout dies just after taking it?
          app: {keys: 6}
          steps:
            - send: 20
            - wait: answered
            - wait: replicated
            - hold: produce
            - send: 10
            - wait: answered-or-blocked
            - kill: producer
            - heal: links
            - start: producer
            - send: 20
      - title: "**Billing dies twice:** in the middle of a batch, and again just before it commits an offset."
        scenario:
          name: billing-dies
          question: Is an order billed once when billing dies at the worst moments?
          app: {consumers: 0, keys: 6}
          steps:
            - send: 60
            - wait: replicated
            - stall: {at: 25, point: after-effect}
            - start: consumer
            - wait: stalled
            - wait: [committed, elapsed: 1000]
            - kill: consumer
            - stall: {at: 50, point: before-commit}
            - start: consumer
            - wait: [stalled, caught-up]
            - kill: consumer
            - start: consumer
      - title: "**Billing stumbles.** `process` raises `ConnectionError` on a few orders, twice on each."
        scenario:
          name: billing-stumbles
          question: Is an order billed when the first two tries fail?
          app: {keys: 6}
          steps:
            - fail: {at: [7, 8, 31], times: 2}
            - send: 40
            - wait: replicated
            - wait: caught-up
    crash_map:
      title: "**A crash at any line.** Checkout and billing are killed just before each of their lines, one crash at a time."
      apps: [producer, consumer]
      with: {app.keys: 6}
    starter: |
      def checkout(producer, source, database, topic):
          database.execute("create table if not exists orders (id primary key)")
          for orders in source.batches():
              with database:
                  for order in orders:
                      database.execute("insert into orders values (?)", [order.id])
              for order in orders:
                  producer.produce(topic, order.value, order.key)
          producer.flush()


      def billing(consumer, process, database):
          while True:
              for message in consumer.consume(20, timeout=0.1):
                  try:
                      with database:
                          process(message)
                  except ConnectionError as error:
                      print("could not bill:", error)


      lesson.check(
          "order-service",
          producer_app=checkout,
          consumer_app=billing,
          producer={"acks": 1},
          topic={"replication.factor": 3, "min.insync.replicas": 1, "unclean.leader.election.enable": True},
          consumer={"enable.auto.commit": True, "auto.commit.interval.ms": 100},
      )
    hints:
      - >-
        **The lonely leader** needs only settings. How many brokers should hold an order before checkout may forget it, and
        what should a leader do when there are not that many? One setting is the producer's and one is the topic's.
      - >-
        **The missing reply** puts one order at two offsets. The broker can drop the second copy if the producer numbers
        its batches. Or billing can learn to ignore an order that it has seen, which you will need anyway.
      - >-
        **Checkout dies** between two writes. Make them one: in the transaction that inserts the order, insert the message
        into a second table. Send what that table holds, also at start-up, and delete a row only when its delivery report
        says success.
      - >-
        **Billing dies twice.** A commit ahead of the work loses orders, and one after it repeats them. So commit after,
        and make the repeat harmless: insert the order's id, `json.loads(message.value())["id"]`, into a table with a
        primary key, in the same `with database:` as `process`.
      - >-
        **Billing stumbles,** and Kafka will not bring that message back by itself. Do not move on until it has worked. An
        exception inside `with database:` rolls the id back too, so a second try starts clean.
    solution: |
      import json
      import time


      def checkout(producer, source, database, topic):
          database.execute("create table if not exists orders (id primary key)")
          database.execute("create table if not exists outbox (id primary key, key, value)")

          def clear(error, message):
              if not error:
                  with database:
                      database.execute("delete from outbox where id = ?", [json.loads(message.value())["id"]])

          def relay():
              while rows := database.execute("select key, value from outbox order by id").fetchall():
                  for key, value in rows:
                      producer.produce(topic, value, key, on_delivery=clear)
                  producer.flush()

          relay()  # What an earlier process left behind.
          for orders in source.batches():
              with database:
                  for order in orders:
                      database.execute("insert into orders values (?)", [order.id])
                      database.execute("insert into outbox values (?, ?, ?)", [order.id, order.key, order.value])
              relay()


      def billing(consumer, process, database):
          database.execute("create table if not exists billed (id primary key)")

          def bill(message):
              id = json.loads(message.value())["id"]
              while True:
                  try:
                      with database:  # The id and the charge are both kept, or neither is.
                          if database.execute("insert or ignore into billed values (?)", [id]).rowcount:
                              process(message)
                      return
                  except ConnectionError:
                      time.sleep(0.05)

          while True:
              messages = consumer.consume(20, timeout=0.1)
              for message in messages:
                  bill(message)
              if messages:
                  consumer.commit(asynchronous=False)


      lesson.check(
          "order-service",
          producer_app=checkout,
          consumer_app=billing,
          producer={"acks": "all", "enable.idempotence": True},
          topic={"replication.factor": 3, "min.insync.replicas": 2, "unclean.leader.election.enable": False},
          consumer={"enable.auto.commit": False},
      )
    explain: >-
      One rule runs through all five repairs: nobody forgets an order until the next one along has it safe. Checkout keeps
      it in the outbox until Kafka confirms, Kafka confirms once two brokers have it, and billing commits once the charge
      is in its database. Each of those hand-overs can repeat, so the last one filters by id, in the transaction of the
      charge. That is at-least-once delivery with an exactly-once effect.
