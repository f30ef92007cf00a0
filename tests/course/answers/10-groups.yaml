slower-still:
  still-more-heartbeats:
    settings: {consumer: {heartbeat.interval.ms: 20}, app: {batch: 10}}
    fails: 1
    says: evicted
  just-too-many:
    settings: {app: {batch: 4}}
    fails: 1
    says: evicted
  a-commit-before-the-work:
    fails: 1
    says: evicted
    cell: |
      def billing(consumer, process):
          while True:
              if orders := consumer.consume(8, timeout=0.1):
                  consumer.commit(asynchronous=False)
                  for order in orders:
                      process(order)

      lesson.check("slower-still", consumer_app=billing)
  a-thread-works-while-the-loop-polls:
    cell: |
      from threading import Thread

      def billing(consumer, process):
          while True:
              if orders := consumer.consume(20, timeout=0.1):
                  consumer.pause(consumer.assignment())
                  worker = Thread(target=lambda: [process(order) for order in orders])
                  worker.start()
                  while worker.is_alive():
                      consumer.poll(0.1)
                  consumer.commit(orders[-1], asynchronous=False)
                  consumer.resume(consumer.assignment())

      lesson.check("slower-still", consumer_app=billing)
