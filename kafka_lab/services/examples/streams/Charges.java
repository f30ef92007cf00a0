package billing;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Properties;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/** Turns each requested payment into a charge, with its fee. */
public class Charges {
    private static final ObjectMapper JSON = new ObjectMapper();

    record Payment(String paymentId, int cents) {}

    public static void main(String[] args) {
        var settings = new Properties();
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, "charges");
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, System.getenv("KAFKA_BOOTSTRAP_SERVERS"));
        settings.put(StreamsConfig.STATE_DIR_CONFIG, System.getenv("STATE_DIR"));

        var builder = new StreamsBuilder();
        builder.stream("payments.requested", Consumed.with(Serdes.String(), Serdes.ByteArray()))
                .mapValues(Charges::parse)
                .mapValues(Charges::charge)
                .to("payments.charged", Produced.with(Serdes.String(), Serdes.String()));

        var streams = new KafkaStreams(builder.build(), settings);
        Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
        streams.start();
    }

    static Payment parse(byte[] value) {
        try {
            return JSON.readValue(value, Payment.class);
        } catch (IOException error) {
            throw new SerializationException("The value is not a payment", error);
        }
    }

    static String charge(Payment payment) {
        if (payment.cents() <= 0) {
            throw new IllegalArgumentException("Cannot charge " + payment.cents() + " cents");
        }
        return JSON.createObjectNode()
                .put("paymentId", payment.paymentId())
                .put("cents", payment.cents())
                .put("fee", payment.cents() / 50)
                .toString();
    }
}
