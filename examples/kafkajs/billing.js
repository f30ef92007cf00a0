// Charges each requested payment, and writes the charge to a ledger.
import { appendFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { Kafka } from "kafkajs";

const ledger = process.env.BILLING_LEDGER;
const kafka = new Kafka({ clientId: "billing", brokers: process.env.KAFKA_BROKERS.split(",") });
const consumer = kafka.consumer({ groupId: "billing" });

function parse(value) {
  const payment = JSON.parse(value);
  if (!(payment?.cents > 0)) throw new Error(`Cannot charge ${payment?.cents} cents`);
  return payment;
}

async function charge({ paymentId, cents }) {
  await setTimeout(5); // Stands for a remote call, such as a fraud check.
  await appendFile(ledger, `${paymentId} ${cents}\n`);
}

await consumer.connect();
await consumer.subscribe({ topics: ["payments.requested"], fromBeginning: true });
await consumer.run({
  eachMessage: async ({ message }) => {
    await charge(parse(message.value));
  },
});
