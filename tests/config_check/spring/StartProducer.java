package billing;

import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.stereotype.Component;

/** Makes the producer, which Spring puts off until the first send, and ends the service. Its consumer exists by then. */
@Component
record StartProducer(ProducerFactory<?, ?> factory) implements ApplicationRunner {
    @Override
    public void run(ApplicationArguments arguments) {
        // The post-processor runs before a transactional producer starts to wait for a broker.
        factory.addPostProcessor(producer -> {
            Runtime.getRuntime().halt(0);
            return producer;
        });
        factory.createProducer();
    }
}
