happens: The service gets SIGTERM in the middle of its work, and is started again.
button: Shut it down
steps:
  - send: good
  - wait: caught-up
  # As across a real network. Even a fast service then has a write or a commit under way.
  - delay: {link: produce, ms: 30}
  - delay: {link: commits, ms: 30}
  - send: {seconds: 3, most: 400}
  - flow: true
  - wait: {until: worked, missed: The service did no work.}
  - stop: service
  - flow: false
  - heal: links
  - start: service
cures:
  lost:
    says: Handle SIGTERM. Take no new input, finish the current messages, flush the producer, and only then commit and close.
    lesson: 03-sending
  duplicated:
    says: Handle SIGTERM, and close the consumer, so that it commits the work that is done. An idempotent effect helps too.
    lesson: 09-commits
