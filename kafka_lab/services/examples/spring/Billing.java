package billing;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.kafka.annotation.KafkaListener;

record Payment(String paymentId, int cents) {}

/** Charges each requested payment, and writes the charge to a ledger. */
@SpringBootApplication
public class Billing {
    private final Path ledger;

    Billing(@Value("${billing.ledger}") String ledger) {
        this.ledger = Path.of(ledger);
    }

    public static void main(String[] args) {
        SpringApplication.run(Billing.class, args);
    }

    @KafkaListener(topics = "payments.requested")
    void charge(Payment payment) throws IOException, InterruptedException {
        if (payment.cents() <= 0) {
            throw new IllegalArgumentException("Cannot charge " + payment.cents() + " cents");
        }
        Thread.sleep(5); // Stands for a remote call, such as a fraud check.
        Files.writeString(ledger, payment.paymentId() + " " + payment.cents() + "\n", CREATE, APPEND);
    }
}
