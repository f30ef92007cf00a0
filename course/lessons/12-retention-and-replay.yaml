predictions:
  backlog:
    ask: >-
      Purchases 20 to 99 are older than the topic's retention, and billing has not read them. Its committed offset is 20.
      What happens when billing starts again?
    claim: retention-overtakes/harm
    choices:
      - text: Kafka has kept the records that the group had not read, so billing charges every purchase.
        was: Kafka has kept what the group had not read, so every order is charged.
        expect: {lost: 0, duplicated: 0}
        reply: A traditional queue keeps a message until a consumer takes it. Kafka's retention ignores committed offsets.
      - text: The old purchases are gone. Billing continues with the new ones, and gets no error.
        was: The old orders are gone. Billing goes on with the fresh ones as if nothing had happened.
        expect: {lost.broker: 1..}
        never: no-offset
      - text: The old purchases are gone, and billing stops with an error.
        was: The old orders are gone, and billing stops with an error.
        settles: false
        events: no-offset
        reply: The broker does respond with an error, but the client handles it, unless you configure the client not to.
      - text: Billing starts again from purchase 0, and charges the first twenty twice.
        was: Billing starts again from order 0, and charges the first twenty twice.
        expect: {duplicated: 1..}
        reply: Those twenty purchases were the oldest, so the broker has deleted them too.
    explain: >-
      The broker deletes records by age, whether or not a group has read them. The client found that offset 20 was not in
      the log, and continued from the oldest record without raising an error.

exercises:
  long-weekend:
    goal: Choose the topic's retention and billing's reset policy, so that billing charges every purchase in both trials.
    may_change: [topic.retention.ms, consumer.auto.offset.reset]
    trials:
      - title: Billing is down for a long weekend of three seconds, and needs one more second to start
        scenario:
          name: long-weekend
          question: Are the purchases still there after the outage?
          happens: The consumer is stopped for four seconds while purchases wait.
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
      - title: Billing is deployed with a new group id, after the first purchases have arrived
        claim: offset-reset/harm
    starter: |
      lesson.check("long-weekend", topic={"retention.ms": 1000}, consumer={"auto.offset.reset": "latest"})
    hints:
      - Look at where each loss happens. One happens in the broker, and the other in the consumer.
      - >-
        The retention must be longer than the outage and the restart together. For the second trial, where does a group
        start when it has no committed offset?
    solution: |
      lesson.check("long-weekend", topic={"retention.ms": 300_000}, consumer={"auto.offset.reset": "earliest"})
    explain: >-
      Retention decides whether a purchase is still in the log, so make it much longer than the outage that you expect. The
      reset policy decides whether a group without a valid committed offset reads that purchase. You need both settings.
