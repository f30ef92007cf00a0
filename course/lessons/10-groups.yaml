predictions:
  slow:
    ask: >-
      Twenty purchases are waiting, and each charge now takes 130 ms. Every charge succeeds, and the consumer never misses a
      heartbeat. What happens to the purchases?
    claim: slow-consumer/harm
    choices:
      - text: Each purchase is charged once, a little late.
        was: Each is charged once, a little late.
        expect: {lost: 0, duplicated: 0}
        reply: Heartbeats are only one of the two signals. How much time passes between two polls?
      - text: The consumer is stopped after 1.5 seconds, and the rest of the batch is lost.
        expect: {lost: 1..}
        reply: Nothing stops the loop, and no commit covers those purchases, so they cannot be lost.
      - text: Only the purchases that were charged after 1.5 seconds are charged again.
        was: Only the orders that were charged after 1.5 seconds are charged again.
        expect: {lost: 0, duplicated: 1..19}
        reply: The early charges were not committed either. The loop commits only once, at the end of the batch.
      - text: The whole batch is charged again.
        expect: {lost: 0, duplicated: 20}
    explain: >-
      The batch took longer than `max.poll.interval.ms`, so the consumer left the group and its commit failed. When it joined
      again, it started from the old committed offset.

exercises:
  slower-still:
    goal: >-
      A charge now takes 400 ms. Charge every purchase once, and keep the consumer in its group.
      `max.poll.interval.ms` stays at 1.5 seconds, because your team wants the group to replace a stuck consumer quickly.
    may_change: [app.batch, consumer.heartbeat.interval.ms, consumer_app]
    trials:
      - title: Each charge takes 400 ms
        never: evicted
        scenario:
          name: slower-still
          question: Does the batch fit between two polls?
          happens: Each charge takes 400 ms.
          consumer: {enable.auto.commit: false, max.poll.interval.ms: 1500}
          app: {consumer: commit_and_carry_on, consumers: 0}
          steps:
            # librdkafka looks at the interval twice a second, so it takes several batches to notice one that is just late.
            - send: 24
            - wait: replicated
            - slow: 400
            - start: consumer
            - wait: [caught-up, duplicated: 1, event: evicted]
    starter: |
      lesson.check("slower-still", consumer={"heartbeat.interval.ms": 100}, app={"batch": 20})
    hints:
      - Which signal is late, the heartbeat or the poll?
      - How many charges of 400 ms fit into 1,500 ms, with time left for the commit?
    solution: |
      lesson.check("slower-still", app={"batch": 2})
    explain: >-
      The heartbeats were never late, so sending more of them changes nothing. The polls were late. Three charges only
      just fit between two polls, and a batch of two leaves time for a slow commit.
