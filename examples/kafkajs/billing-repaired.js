// Charges each requested payment once, and writes the charge to a ledger.
import { appendFile, readFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { Kafka, Partitioners } from "kafkajs";

const ledger = process.env.BILLING_LEDGER;
const kafka = new Kafka({ clientId: "billing", brokers: process.env.KAFKA_BROKERS.split(",") });
const consumer = kafka.consumer({ groupId: "billing" });
const producer = kafka.producer({ idempotent: true, createPartitioner: Partitioners.DefaultPartitioner });

function parse(value) {
  const payment = JSON.parse(value);
  if (!(payment?.cents > 0)) throw new Error(`Cannot charge ${payment?.cents} cents`);
  return payment;
}

async function charge({ paymentId, cents }) {
  await setTimeout(5); // Stands for a remote call, such as a fraud check.
  // A payment may come again. With a database, a unique key would replace this look-up.
  const charged = await readFile(ledger, { encoding: "utf8", flag: "a+" });
  if (!charged.split("\n").some((line) => line.startsWith(`${paymentId} `))) {
    await appendFile(ledger, `${paymentId} ${cents}\n`);
  }
}

process.on("SIGTERM", async () => {
  await consumer.disconnect(); // Waits for the message in hand, commits, and leaves the group.
  await producer.disconnect();
  process.exit();
});

await producer.connect();
await consumer.connect();
await consumer.subscribe({ topics: ["payments.requested"], fromBeginning: true });
await consumer.run({
  eachMessage: async ({ message }) => {
    let payment;
    try {
      payment = parse(message.value);
    } catch (error) {
      const letter = { key: message.key, value: message.value, headers: { error: String(error) } };
      await producer.send({ topic: "payments.requested-dlt", messages: [letter] });
      return;
    }
    await charge(payment); // An error here is not the message's fault, so KafkaJS is left to try again.
  },
});
