predictions:
  exit:
    ask: The job calls `produce` for 100 invoices and ends normally. Nothing crashes. How many reach Kafka?
    claim: exit-without-flush/harm
    choices:
      - text: All of them. With `acks=all`, `produce` returns only once the brokers have the invoice.
        expect: {lost: 0, failed: 0}
        reply: "`produce` waits for no broker, whatever `acks` is. It is the delivery report that waits."
      - text: None. The job ends before the 30 seconds are over.
        expect: {delivered: 0}
        reply: That would be so if all of them fitted into one batch. A full batch does not wait for `linger.ms`.
      - text: All but the last few, and the job gets an error for those.
        expect: {failed: 1.., delivered: 1..}
        reply: An error would be a delivery report, and by then there is no program left to take one.
      - text: All but the last few, and the job gets no error.
        expect: {lost.producer: 1.., delivered: 1.., failed: 0}
    explain: The full batches went out. The last one was still in the job's memory when the job ended.

exercises:
  nightly-job:
    goal: Deliver every invoice that Kafka will take, and call `source.failed(message)` for each one that it refuses.
    may_change: [producer_app]
    trials:
      - title: The job ends with a batch half full
        claim: exit-without-flush/harm
        expect: {failed_but_delivered: 0}
      - title: Five invoices are too large for the topic
        claim: ignored-errors/harm
        expect: {failed: 5, failed_but_delivered: 0}
      - title: The brokers refuse one invoice of ordinary size, until the client gives up
        claim: retries-run-out/harm
        expect: {failed: 0..1, failed_but_delivered: 0}
    starter: |
      def nightly_job(producer, source):
          for message in source:
              producer.produce(message.topic, message.value, message.key)
              producer.poll(0)


      lesson.check("nightly-job", producer_app=nightly_job)
    hints:
      - What has to happen between the last `produce` and the end of the function?
      - >-
        If five invoices are still lost, their errors went unread. Define `check(error, message)` inside the job, and
        pass it as `on_delivery`.
    solution: |
      def nightly_job(producer, source):
          def check(error, message):
              if error:
                  source.failed(message)

          for message in source:
              producer.produce(message.topic, message.value, message.key, on_delivery=check)
              producer.poll(0)
          producer.flush()


      lesson.check("nightly-job", producer_app=nightly_job)
    explain: >-
      The flush makes sure that every invoice gets a verdict, and the callback makes sure that somebody hears it. What
      Kafka refuses still does not arrive, but now the job knows which invoices those are.
