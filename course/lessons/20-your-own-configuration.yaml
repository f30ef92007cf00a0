predictions:
  harmless:
    ask: >-
      The file does not set `acks`, and the Java client's default is `all`. The leader dies while its followers are
      behind. What happens to the labels that only the leader had?
    claim: leader-dies/harm on java
    choices:
      - text: They are sent again, and each arrives once.
        expect: {lost: 0, duplicated: 0, failed: 0}
        reply: That would happen with `acks=all`. But the client's default applies only if the framework does not set another value.
      - text: They are reported to the service as failed.
        expect: {failed: 1..}
        reply: The leader had acknowledged them, so the producer had no error to report.
      - text: They are lost, and the service gets no error.
        was: They are gone, and nobody is told.
        expect: {lost.broker: 1..}
    explain: >-
      Quarkus's Kafka connector sets `acks=1` unless the file sets another value. The added line has no effect, because the
      correct key is `enable.idempotence`, with a dot. The Java client ignores a key that it does not know. To fix the
      file, correct the key and also set `acks=all`, because idempotence requires it.
