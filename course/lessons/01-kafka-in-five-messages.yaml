predictions:
  burst:
    ask: Purchases arrive much faster than the consumer can process them. What happens to the extra purchases?
    claim: burst/harm
    choices:
      - text: Kafka drops them, so that the consumer stays up to date.
        expect: {lost: 1..}
        reply: >-
          Kafka does not drop messages because a consumer is slow. It deletes them only at the topic's age or size
          limit.
      - text: Kafka refuses them, and the checkout gets errors.
        expect: {failed: 1..}
        reply: >-
          The brokers do not ask any consumer before they accept a message. They accept it even if there is no consumer.
      - text: Kafka slows the checkout down to the consumer's pace.
        expect: {peak_lag: ..20, lost: 0, failed: 0}
        reply: A direct call would do that. With Kafka between them, the checkout does not wait for the warehouse.
      - text: They pile up in the log, and are processed late.
        expect: {peak_lag: 21.., lost: 0, failed: 0}
    explain: >-
      The purchases waited in the topic. The checkout finished long before the warehouse, and every purchase was
      processed once.

exercises:
  four-at-work:
    goal: Process the same peak so that at least four consumers do some of the work.
    may_change: [topic.partitions, app.consumers]
    trials:
      - title: A peak of purchases from sixty customers
        claim: burst/harm
        with: {app.keys: 60}
        expect: {consumers_used: 4..}
    starter: |
      lesson.check("four-at-work", topic={"partitions": 3}, app={"consumers": 4})
    hints:
      - What does Kafka divide among the consumers of a group?
      - A group assigns each partition to only one consumer, so adding consumers is not enough.
    solution: |
      lesson.check("four-at-work", topic={"partitions": 4}, app={"consumers": 4})
    explain: >-
      A consumer group cannot keep more consumers busy than the topic has partitions. Choose enough partitions for
      future growth, because adding partitions later moves keys to other partitions, as lesson 06 shows.
