happens: Some messages come twice, as they do when a sender retries.
button: Send some twice
steps:
  - send: good
  - wait: caught-up
  - send: again
cures:
  duplicated:
    says: Remember the id of each message, in the same transaction as its effect, and skip an id that is known.
    lesson: 05-retries-and-duplicates
