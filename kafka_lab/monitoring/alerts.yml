# Alerts on the ways in which Kafka loses messages. docs/monitoring.md names the exporters that they need.
# The times are for production. The lab loads this file with each minute as a second.
# For a partition in which a group has no commit, kafka_exporter gives -1 as both the offset and the lag.
groups:
  - name: kafka
    rules:
      - alert: KafkaBrokerDown
        expr: up{job="kafka", role="broker"} == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer its scrapes."
          description: Each of its partitions has one replica fewer. Bring it back before another broker fails.

      - alert: KafkaUnderReplicatedPartitions
        expr: kafka_server_replicamanager_underreplicatedpartitions > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} leads {{ $value }} partitions with a follower out of sync."
          description: New messages have fewer copies than planned. Look for a broker that is down, slow or cut off.

      - alert: KafkaUnderMinIsrPartitions
        expr: kafka_server_replicamanager_underminisrpartitioncount > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} leads {{ $value }} partitions below min.insync.replicas."
          description: Writes with acks=all are refused, and consumers get nothing new. Restore a follower, and do not lower the floor.

      - alert: KafkaOfflinePartitions
        expr: kafka_controller_kafkacontroller_offlinepartitionscount > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions have no leader."
          description: They can be neither written nor read. Bring an in-sync replica back. An unclean election would lose data.

      - alert: KafkaUncleanElection
        expr: increase(kafka_controller_controllerstats_uncleanleaderelections_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "A replica that was out of sync has become a leader."
          description: Acknowledged messages may be gone, and their offsets used again. Reconcile against the source.

      # Raise each 50 to a lag that your service never has on a good day. The step from -1 to a first commit's lag is
      # no growth. The part after `or` is for a partition with no commit, where the lag is all that the log holds.
      - alert: KafkaConsumerLagGrowing
        expr: |
          kafka_consumergroup_lag > 50 and delta(kafka_consumergroup_lag[2m]) > 0
            unless min_over_time(kafka_consumergroup_lag[2m]) == -1
          or
          kafka_consumergroup_current_offset == -1 and ignoring (consumergroup) (
            kafka_topic_partition_current_offset - kafka_topic_partition_oldest_offset > 50
              and delta(kafka_topic_partition_current_offset[2m]) > delta(kafka_topic_partition_oldest_offset[2m])
          )
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.consumergroup }} keeps falling behind on {{ $labels.topic }}."
          description: Its commits have stopped, or are slower than the writes. When the lag falls, check that the work was really done.

      - alert: KafkaConsumerBehindLogStart
        expr: (kafka_consumergroup_current_offset >= 0) < ignoring (consumergroup) group_left kafka_topic_partition_oldest_offset
        labels: {severity: critical}
        annotations:
          summary: "Messages of {{ $labels.topic }} were deleted before {{ $labels.consumergroup }} had read them."
          description: Retention has overtaken the group. Note its offset now, since its next commit hides the gap.

      - alert: KafkaProducerErrors
        expr: increase(kafka_producer_record_error_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "A producer has given up on messages."
          description: Unless its code keeps what failed, they are lost. After a timeout, some may have been stored all the same.

      - alert: KafkaProducerRetries
        expr: increase(kafka_producer_record_retry_total[5m]) > 0
        labels: {severity: info}
        annotations:
          summary: "A producer has sent messages again."
          description: Without idempotence, any retry may be a duplicate, or out of order.
