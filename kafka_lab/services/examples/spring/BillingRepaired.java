package billing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaProducerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.support.serializer.DelegatingByTypeSerializer;
import org.springframework.kafka.support.serializer.JacksonJsonSerializer;
import org.springframework.util.backoff.FixedBackOff;

record Payment(String paymentId, int cents) {}

/** Charges each requested payment once, and writes the charge to a ledger. */
@SpringBootApplication
public class BillingRepaired {
    private final Path ledger;

    BillingRepaired(@Value("${billing.ledger}") String ledger) {
        this.ledger = Path.of(ledger);
    }

    public static void main(String[] args) {
        SpringApplication.run(BillingRepaired.class, args);
    }

    @KafkaListener(topics = "payments.requested")
    void charge(Payment payment) throws IOException, InterruptedException {
        if (payment.cents() <= 0) {
            throw new IllegalArgumentException("Cannot charge " + payment.cents() + " cents");
        }
        Thread.sleep(5); // Stands for a remote call, such as a fraud check.
        // A payment may come again. The lock and the look-up do what a database's unique key would.
        try (var file = FileChannel.open(ledger, CREATE, READ, WRITE); var lock = file.lock()) {
            var charged = new String(Channels.newInputStream(file).readAllBytes(), UTF_8);
            if (charged.lines().noneMatch(line -> line.startsWith(payment.paymentId() + " "))) {
                file.write(UTF_8.encode(payment.paymentId() + " " + payment.cents() + "\n"));
            }
        }
    }

    /** After three attempts a record goes to payments.requested-dlt. Its offset is committed once Kafka has it. */
    @Bean
    DefaultErrorHandler errorHandler(KafkaTemplate<?, ?> template) {
        return new DefaultErrorHandler(new DeadLetterPublishingRecoverer(template), new FixedBackOff(100, 2));
    }

    /** A dead letter is a payment, or the bytes that could not be decoded as one. */
    @Bean
    @SuppressWarnings("unchecked")
    DefaultKafkaProducerFactoryCustomizer deadLetterSerializer() {
        var serializer = new DelegatingByTypeSerializer(
                Map.of(byte[].class, new ByteArraySerializer(), Payment.class, new JacksonJsonSerializer<>()));
        return factory -> ((DefaultKafkaProducerFactory<?, Object>) factory).setValueSerializer(serializer);
    }
}
