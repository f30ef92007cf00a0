spring.kafka.consumer:
  group-id: billing
  auto-offset-reset: earliest
  value-deserializer: org.springframework.kafka.support.serializer.JacksonJsonDeserializer
  properties:
    spring.json.value.default.type: billing.Payment
