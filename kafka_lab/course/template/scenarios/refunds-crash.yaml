# Its name is the file's name: kafka-lab run refunds-crash
question: The refund service crashed. Was every refund paid?
happens: The consumer is killed in the middle of a batch.
consumer: {enable.auto.commit: false}
app: {consumer: commit_before_work, consumers: 0}
controls: [app.consumer]
steps:
  - send: 100
  - wait: replicated
  - stall: 45
  - start: consumer
  - wait: stalled
  - kill: consumer
  - start: consumer
claims:
  - name: harm
    says: The consumer commits a batch before it pays the refunds in it, so a crash loses the rest of that batch.
    expect: {sent: 100, lost.consumer: 15, duplicated: 0}
  - name: commit-after
    says: With the commit after the work, a crash loses nothing, but some refunds are paid twice.
    with: {app.consumer: commit_after_work}
    expect: {lost: 0, duplicated.consumer: 5}
