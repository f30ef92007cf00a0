predictions:
  crash-between:
    ask: >-
      The brokers have acknowledged the invoices for purchases 20 to 39. The service is killed before it commits its
      offset, and a new instance starts. What does accounting record?
    claim: read-process-write/harm
    choices:
      - text: Each invoice once. Kafka removes the invoices that the killed service wrote after its last commit.
        was: Each invoice once. Kafka takes back what the dead service had written and not committed.
        expect: {lost: 0, duplicated: 0}
        reply: An offset commit applies only to the purchases that the service read. It has no effect on the invoices.
      - text: No invoice of that batch.
        was: Nothing for that batch.
        expect: {lost: 1..}
        reply: The brokers acknowledged the invoices, so they stay in the log when their producer is killed.
      - text: The last invoice of the batch twice, and the others once.
        expect: {lost: 0, duplicated: 1}
        reply: The new instance knows only the committed offset, which is still at the start of the batch.
      - text: Every invoice of that batch twice.
        expect: {lost: 0, duplicated: 2..}
    explain: The new instance started at the committed offset, read the batch again, and wrote a second set of invoices.

exercises:
  book-once:
    goal: Make accounting record every invoice exactly once in both trials. Duplicate emails are allowed.
    may_change: [producer, consumer.isolation.level]
    trials:
      - title: The service is killed while a transaction is open
        claim: read-process-write/offsets-inside
        expect: {effects_repeated: 0..}
      - title: A producer freezes, another instance sends its invoices again, and then the first one continues
        claim: zombie-producer/harm
    starter: |
      lesson.check(
          "book-once",
          producer={"transactional.id": "invoicing-{worker}"},
          consumer={"isolation.level": "read_uncommitted"},
      )
    hints:
      - In the first trial, the log holds an aborted copy of the batch. Which setting makes accounting skip it?
      - In the second trial, both instances commit their transaction. How can the brokers know that one replaces the other?
    solution: |
      lesson.check(
          "book-once",
          producer={"transactional.id": "invoicing"},
          consumer={"isolation.level": "read_committed"},
      )
    explain: >-
      The `transactional.id` identifies the job and not the process, so a replacement fences the instance that it replaces.
      The consumer needs `read_committed`, because with `read_uncommitted` it also processes the aborted copy. Instances
      that should run at the same time need different ids, or they would fence each other.
