predictions:
  backlog:
    ask: >-
      Orders 20 to 99 are older than the topic's retention, and billing has not read them. Its committed offset is 20. What
      happens when it starts again?
    claim: retention-overtakes/harm
    choices:
      - text: Kafka has kept what the group had not read, so every order is charged.
        expect: {lost: 0, duplicated: 0}
        reply: A queue keeps a message until it is taken. A log does not look at its readers.
      - text: The old orders are gone. Billing goes on with the fresh ones as if nothing had happened.
        expect: {lost.broker: 1..}
        never: no-offset
      - text: The old orders are gone, and billing stops with an error.
        settles: false
        events: no-offset
        reply: The broker does answer with an error. The client deals with it, unless you tell it not to.
      - text: Billing starts again from order 0, and charges the first twenty twice.
        expect: {duplicated: 1..}
        reply: Those twenty are the oldest of all, so they were the first to go.
    explain: Retention deletes by age, read or not. The client found its offset gone, and moved on without raising.

exercises:
  long-weekend:
    goal: Choose the topic's retention and billing's reset policy, so that every order is charged in both cases.
    may_change: [topic.retention.ms, consumer.auto.offset.reset]
    trials:
      - title: Billing is down for a weekend of three seconds, and takes one more to come back
        scenario:
          name: long-weekend
          question: Do the orders outlast the outage?
          happens: The consumer is stopped for four seconds while orders wait.
          consumer: {enable.auto.commit: false}
          steps:
            - wait: caught-up
            - send: 20
            - wait: caught-up
            - stop: consumer
            - send: 40
            - wait: replicated
            - wait: {elapsed: 4000}
            - start: consumer
            - wait: caught-up
            - send: 10
      - title: Billing is deployed under a new group name, after the first orders have come
        claim: offset-reset/harm
    starter: |
      lesson.check("long-weekend", topic={"retention.ms": 1000}, consumer={"auto.offset.reset": "latest"})
    hints:
      - Look at where each loss happens. One is in the broker, and one in the consumer.
      - The orders must outlast the outage and the restart after it. And where does a group with no bookmark begin?
    solution: |
      lesson.check("long-weekend", topic={"retention.ms": 300_000}, consumer={"auto.offset.reset": "earliest"})
    explain: >-
      Retention decides whether an order is still there, so give it a wide margin. The reset policy decides whether a group without a valid bookmark
      looks at it. Neither can stand in for the other.
