predictions:
  exit:
    ask: The job calls `produce` for 100 invoices and ends normally. Nothing crashes. How many reach Kafka?
    claim: exit-without-flush/harm
    choices:
      - text: All of them. With `acks=all`, `produce` returns only once the brokers have the invoice.
        expect: {lost: 0, failed: 0}
        reply: >-
          `produce` does not wait for a broker, whatever `acks` is. `acks` only decides when the delivery report
          arrives.
      - text: None. The job ends before the 30 seconds are over.
        expect: {delivered: 0}
        reply: >-
          That would happen if all invoices fitted into one batch. The client sends a full batch without waiting for
          `linger.ms`.
      - text: All but the last few, and the job gets an error for those.
        expect: {failed: 1.., delivered: 1..}
        reply: The job could get an error only in a delivery report, and it exits before those invoices have one.
      - text: All but the last few, and the job gets no error.
        expect: {lost.producer: 1.., delivered: 1.., failed: 0}
    explain: The client sent the full batches. The last batch was still in the job's memory when the job exited.

exercises:
  nightly-job:
    goal: Deliver every invoice that Kafka accepts, and call `source.failed(...)` for each invoice that it rejects.
    may_change: [producer_app]
    trials:
      - title: The job exits while a batch is half full
        claim: exit-without-flush/harm
        expect: {failed_but_delivered: 0}
      - title: Five invoices are too large for the topic
        claim: ignored-errors/harm
        expect: {failed: 5, failed_but_delivered: 0}
      - title: The brokers reject one invoice of normal size, until the client gives up
        claim: retries-run-out/harm
        expect: {failed: 0..1, failed_but_delivered: 0}
    starter: |
      def nightly_job(producer, source):
          for purchase in source:
              producer.produce(purchase.topic, purchase.value, purchase.key)
              producer.poll(0)


      lesson.check("nightly-job", producer_app=nightly_job)
    hints:
      - What has to happen between the last `produce` and the end of the function?
      - >-
        If five invoices are still lost, the job does not read their delivery reports. Define `check(error, message)`
        inside the job, and pass it to `produce` as `on_delivery`.
    solution: |
      def nightly_job(producer, source):
          def check(error, message):
              if error:
                  source.failed(message)

          for purchase in source:
              producer.produce(purchase.topic, purchase.value, purchase.key, on_delivery=check)
              producer.poll(0)
          producer.flush()


      lesson.check("nightly-job", producer_app=nightly_job)
    explain: >-
      `flush()` waits until every invoice has a delivery report, and the callback checks each report. The rejected
      invoices still do not arrive, but now the job knows which ones they are. In production, also catch the exceptions
      of `produce`, as the next section shows.
