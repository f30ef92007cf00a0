programs:
  review:
    goal: >-
      Make billing lose no purchase and never get stuck. A refused purchase, a poison pill and a tombstone must each go to the
      dead-letter queue. Duplicates are allowed after a crash, but not after a normal restart.
    service: |
      run: ["${spring}", Billing.java, Listener.java, DeadLetters.java]
      env: {SPRING_KAFKA_BOOTSTRAP_SERVERS: "${bootstrap_servers}", CHARGES: "${scratch}/charges.txt"}
      input: {topic: purchases, value: '{"id": ${number}, "cents": 100}'}
      failing: '{"id": ${number}, "cents": -1}'
      dead_letters: purchases-dlt
      effects: {charged: {file: "${scratch}/charges.txt"}}
    trials:
      - no-fault
      - {name: handler-fails, title: The provider refuses one purchase., expect: {discarded: 1}}
      - {name: poison, title: A poison pill and a tombstone arrive among the purchases., dead_letters: 2}
      - {name: shutdown, title: Billing gets SIGTERM and is started again.}
      - {name: crash, title: Billing is killed and started again., expect: {duplicated: 0..}}
    given:
      Billing.java: |
        package billing;

        import static java.nio.file.StandardOpenOption.*;

        import java.io.IOException;
        import java.nio.file.*;
        import org.springframework.boot.SpringApplication;
        import org.springframework.boot.autoconfigure.SpringBootApplication;

        @SpringBootApplication
        public class Billing {
            public static void main(String[] args) {
                SpringApplication.run(Billing.class, args);
            }
        }

        record Purchase(long id, int cents) {}

        class Cards {
            static void charge(Purchase purchase) {
                if (purchase.cents() <= 0) {
                    System.out.println("The provider refused " + purchase);
                    throw new IllegalArgumentException("Cannot charge " + purchase);
                }
                try {
                    Thread.sleep(10); // The call to the provider takes time.
                    Files.writeString(Path.of(System.getenv("CHARGES")), purchase.id() + "\n", CREATE, APPEND);
                } catch (IOException | InterruptedException error) {
                    throw new IllegalStateException(error);
                }
            }
        }
      DeadLetters.java: |
        package billing;

        import org.springframework.context.annotation.*;
        import org.springframework.kafka.core.KafkaTemplate;
        import org.springframework.kafka.listener.*;
        import org.springframework.util.backoff.FixedBackOff;

        @Configuration
        class DeadLetters {
            @Bean
            DefaultErrorHandler errorHandler(KafkaTemplate<?, ?> template) {
                var twoRetries = new FixedBackOff(200, 2); // 200 ms before each retry
                return new DefaultErrorHandler(new DeadLetterPublishingRecoverer(template), twoRetries);
            }
        }
    starter:
      Listener.java: |
        package billing;

        import org.springframework.kafka.annotation.KafkaListener;
        import org.springframework.kafka.support.Acknowledgment;
        import org.springframework.stereotype.Component;

        @Component
        class Listener {
            @KafkaListener(topics = "purchases")
            void onPurchase(Purchase purchase, Acknowledgment acknowledgment) {
                acknowledgment.acknowledge(); // So that we never charge a customer twice.
                try {
                    Cards.charge(purchase);
                } catch (RuntimeException error) { // So that one purchase cannot stop the service.
                    System.out.println("Could not charge " + purchase);
                }
            }
        }
      application.properties: |
        spring.kafka.listener.ack-mode=manual_immediate
        spring.kafka.consumer.group-id=billing
        spring.kafka.consumer.auto-offset-reset=earliest
        spring.kafka.consumer.value-deserializer=org.springframework.kafka.support.serializer.JacksonJsonDeserializer
        spring.kafka.consumer.properties.spring.json.value.default.type=billing.Purchase
        spring.kafka.producer.value-serializer=org.springframework.kafka.support.serializer.JacksonJsonSerializer

        spring.main.banner-mode=off
        logging.level.root=warn
        logging.pattern.console=%level %logger{0}: %message%n
    hints:
      - Each trial that the starter fails shows one mistake. For the refused purchase, ask how the error handler can learn that the charge failed.
      - The deserializer runs inside `poll()`, before the listener. No change to the listener can catch its exception.
      - >-
        With `manual_immediate`, `acknowledge()` commits at once. What happens if billing is killed just after that line? In a
        manual mode, the listener must still call `acknowledge()`. If you remove the ack mode, remove the `Acknowledgment`
        parameter too, because Spring supplies it only in the manual modes.
    solution:
      Listener.java: |
        package billing;

        import org.springframework.kafka.annotation.KafkaListener;
        import org.springframework.stereotype.Component;

        @Component
        class Listener {
            @KafkaListener(topics = "purchases")
            void onPurchase(Purchase purchase) {
                Cards.charge(purchase);
            }
        }
      application.properties: |
        spring.kafka.listener.ack-mode=batch
        spring.kafka.consumer.group-id=billing
        spring.kafka.consumer.auto-offset-reset=earliest
        spring.kafka.consumer.value-deserializer=org.springframework.kafka.support.serializer.ErrorHandlingDeserializer
        spring.kafka.consumer.properties.spring.deserializer.value.delegate.class=org.springframework.kafka.support.serializer.JacksonJsonDeserializer
        spring.kafka.consumer.properties.spring.json.value.default.type=billing.Purchase
        spring.kafka.producer.value-serializer=org.springframework.kafka.support.serializer.JacksonJsonSerializer

        spring.main.banner-mode=off
        logging.level.root=warn
        logging.pattern.console=%level %logger{0}: %message%n
    explain: >-
      The listener lets its exception reach the error handler, which sends the purchase to the dead-letter queue.
      `ErrorHandlingDeserializer` lets the poison pill reach the error handler too. The container commits after the charge, so a
      crash causes duplicates and no loss. To charge nobody twice, make the charge idempotent. An early commit only replaces
      duplicates with loss.
