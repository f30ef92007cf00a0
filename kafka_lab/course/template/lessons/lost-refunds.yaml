# What the notebook must not give away. Learners get no copy of this file.
predictions:
  crash:
    ask: The service commits each batch as soon as it arrives, and is killed in the middle of one. What happens?
    claim: refunds-crash/harm
    # The right choice is the one whose `expect` the run meets.
    choices:
      - text: Every refund is paid once.
        expect: {lost: 0, duplicated: 0}
        reply: Kafka does not know which refunds were paid. It knows only the committed offset.
      - text: Some refunds are paid twice.
        expect: {duplicated: 1..}
        reply: That happens if the commit comes after the work.
      - text: Some refunds are never paid.
        expect: {lost: 1..}
    explain: The next process starts at the committed offset, which is after the refunds that were not yet paid.

exercises:
  # The learner edits the notebook's cell that calls lesson.check("move-the-commit", ...).
  move-the-commit:
    goal: Change the loop so that the same crash loses no refund. Duplicates are allowed.
    may_change: [consumer_app]
    trials:
      - claim: refunds-crash/harm
        expect: {duplicated: 0..}
    # This also kills the loop just before each of its lines.
    crash_map: {with: {consumer.enable.auto.commit: false}, repeats: any}
    hints:
      - At which line is it true that the whole batch is paid?
    solution: |
      def refunds(consumer, process):
          while True:
              batch = consumer.consume(20, timeout=0.1)
              for message in batch:
                  if not message.error():
                      process(message)
              if batch:
                  consumer.commit(asynchronous=False)


      lesson.check("move-the-commit", consumer_app=refunds)
    explain: This is at-least-once delivery. The refunds that were paid but not committed are paid again.

services:
  # The learner edits a copy of the service's folder, in programs/lost-refunds-repair.
  repair:
    goal: Repair the refund service, so that a crash or a second delivery neither loses a refund nor pays one twice.
    service: services/refunds/service.yaml
    solution: solutions/refunds
    trials: [no-fault, crash, redelivery]
    hints:
      - First move the commit, as in the last exercise. What do the trials say then?
      - Each refund has an id. SQLite can refuse a second row with the same id.
    explain: The commit after the work prevents the loss, and the primary key makes a second delivery harmless.

questions:
  where-to-commit:
    theme: Refunds
    ask: Why does the refund service commit after the work, although that can deliver a refund twice?
    points:
      - A commit before the work loses the rest of the batch in a crash.
      - The service can recognize a second delivery by the refund's id.
    answer: We can deduplicate a refund that arrives twice, but we cannot pay one that never arrives.
    wrong: Kafka delivers every message exactly once, so the place of the commit does not matter.
    follow_up: The consumer lag is zero. Does that prove that every refund was paid?
    follow_up_answer: No. It shows only that the committed offset has reached the end of the log.
    claims: [refunds-crash/harm, refunds-crash/commit-after]
