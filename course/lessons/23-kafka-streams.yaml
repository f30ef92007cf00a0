programs:
  once:
    goal: Count each purchase exactly once, and send exactly one email for it, even when the application crashes.
    service: |
      run: ["${streams}", Loyalty.java, Mail.java]
      env: {BOOTSTRAP_SERVERS: "${bootstrap_servers}", FOLDER: "${scratch}"}
      input: {topic: purchases, key: "customer-${key}", value: "${uuid}", headers: {purchase: "${uuid}"}}
      effects:
        counted: {topic: purchase-counts}
        emailed: {file: "${scratch}/emails.txt"}
    trials:
      - no-fault
      - {name: crash, title: The application is killed and started again.}
    given:
      Mail.java: |
        import static java.nio.file.StandardOpenOption.*;

        import java.io.*;
        import java.nio.file.*;
        import java.util.*;

        /** Stands for the mail provider. It remembers the keys in a file, so your crash does not erase them. */
        class Mail {
            private static final Path SENT = Path.of(System.getenv("FOLDER"), "emails.txt");
            private static final Set<String> keys = new HashSet<>();

            /** Sends the email, unless an earlier request had the same key. */
            static synchronized void send(String key, String text) {
                try {
                    if (keys.isEmpty() && Files.exists(SENT)) {
                        Files.readAllLines(SENT).forEach(line -> keys.add(line.split("\t")[0]));
                    }
                    if (keys.add(key)) {
                        Files.writeString(SENT, key + "\t" + text + "\n", CREATE, APPEND);
                    }
                } catch (IOException error) {
                    throw new UncheckedIOException(error);
                }
            }
        }
    starter:
      Loyalty.java: |
        import java.util.*;
        import org.apache.kafka.common.serialization.Serdes;
        import org.apache.kafka.streams.*;
        import org.apache.kafka.streams.kstream.*;
        import org.apache.kafka.streams.state.Stores;

        public class Loyalty {
            public static void main(String[] args) {
                var builder = new StreamsBuilder();
                builder.stream("purchases", Consumed.with(Serdes.String(), Serdes.String()))
                        .peek(Loyalty::thank)
                        .groupByKey()
                        .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
                        .toStream()
                        .to("purchase-counts");

                var settings = new Properties();
                settings.put("application.id", "loyalty");
                settings.put("bootstrap.servers", System.getenv("BOOTSTRAP_SERVERS"));
                settings.put("state.dir", System.getenv("FOLDER"));
                settings.put("commit.interval.ms", 100);
                settings.put("statestore.cache.max.bytes", 0); // Keep this: the lab needs one output record per purchase.
                var streams = new KafkaStreams(builder.build(), settings);
                Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
                streams.start();
            }

            static void thank(String customer, String purchase) {
                var key = UUID.randomUUID().toString();
                Mail.send(key, customer + ": Thank you for purchase " + purchase);
            }
        }
    hints:
      - The count is in Kafka, and the email is outside Kafka. Each needs its own fix.
      - After a crash, `thank` runs again for the same purchase. Which key does the provider get the second time?
      - The key must be the same for every attempt at one purchase, and different for every other purchase.
    solution:
      Loyalty.java: |
        import java.util.*;
        import org.apache.kafka.common.serialization.Serdes;
        import org.apache.kafka.streams.*;
        import org.apache.kafka.streams.kstream.*;
        import org.apache.kafka.streams.state.Stores;

        public class Loyalty {
            public static void main(String[] args) {
                var builder = new StreamsBuilder();
                builder.stream("purchases", Consumed.with(Serdes.String(), Serdes.String()))
                        .peek(Loyalty::thank)
                        .groupByKey()
                        .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
                        .toStream()
                        .to("purchase-counts");

                var settings = new Properties();
                settings.put("application.id", "loyalty");
                settings.put("bootstrap.servers", System.getenv("BOOTSTRAP_SERVERS"));
                settings.put("state.dir", System.getenv("FOLDER"));
                settings.put("commit.interval.ms", 100);
                settings.put("statestore.cache.max.bytes", 0); // Keep this: the lab needs one output record per purchase.
                settings.put("processing.guarantee", "exactly_once_v2");
                var streams = new KafkaStreams(builder.build(), settings);
                Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
                streams.start();
            }

            static void thank(String customer, String purchase) {
                var key = "thanks-" + purchase;
                Mail.send(key, customer + ": Thank you for purchase " + purchase);
            }
        }
    explain: >-
      The transaction makes the count, the output and the committed offset atomic. `thank` still runs twice for some purchases, but
      its key comes from the record, so the provider recognizes the second request. A list of sent emails inside the application
      cannot do this. A crash erases a set in memory, and it aborts the latest writes to a state store.
