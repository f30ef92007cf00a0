question: The handler cannot process a message, however often it tries. Where does that message go?
happens: The handler fails on three messages, every time.
consumer: {enable.auto.commit: false}
app: {consumer: skip_failures}
steps:
  - fail: {at: [10, 20, 30]}
  - send: 50
  - wait: caught-up
claims:
  - name: harm
    says: A consumer that goes on after a failure commits past the failed message, which is lost.
    expect: {lost.consumer: 3, delivered: 47}
  - name: dead-letter
    says: A dead-letter queue keeps each failed message.
    with: {app.consumer: dead_letter}
    expect: {discarded: 3, delivered: 47, lost: 0}
