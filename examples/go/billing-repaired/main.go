// Billing charges each requested payment once, and writes the charge to a ledger.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

type payment struct {
	ID    string `json:"paymentId"`
	Cents int    `json:"cents"`
}

func parse(value []byte) (p payment, err error) {
	if err = json.Unmarshal(value, &p); err == nil && p.Cents <= 0 {
		err = fmt.Errorf("cannot charge %d cents", p.Cents)
	}
	return p, err
}

func charge(ledger *os.File, p payment) error {
	time.Sleep(5 * time.Millisecond) // Stands for a remote call, such as a fraud check.
	// A payment may come again. With a database, a unique key would replace this look-up.
	charged, err := os.ReadFile(ledger.Name())
	if err != nil || strings.Contains("\n"+string(charged), "\n"+p.ID+" ") {
		return err
	}
	_, err = fmt.Fprintln(ledger, p.ID, p.Cents)
	return err
}

// deadLetter returns only once Kafka has the copy. By default, franz-go is idempotent and waits for all replicas.
func deadLetter(client *kgo.Client, record *kgo.Record, cause error) error {
	return client.ProduceSync(context.Background(), &kgo.Record{
		Topic:   "payments.requested-dlt",
		Key:     record.Key,
		Value:   record.Value,
		Headers: []kgo.RecordHeader{{Key: "error", Value: []byte(cause.Error())}},
	}).FirstErr()
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	ledger, err := os.OpenFile(os.Getenv("BILLING_LEDGER"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		log.Fatal(err)
	}
	client, err := kgo.NewClient(
		kgo.SeedBrokers(strings.Split(os.Getenv("KAFKA_BROKERS"), ",")...),
		kgo.ConsumerGroup("billing"),
		kgo.ConsumeTopics("payments.requested"),
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(),
		kgo.AllowAutoTopicCreation(),
	)
	if err != nil {
		log.Fatal(err)
	}
	defer client.CloseAllowingRebalance()

	for {
		fetches := client.PollRecords(ctx, 50)
		if ctx.Err() != nil {
			return
		}
		fetches.EachError(func(_ string, _ int32, err error) { log.Printf("Kafka reports: %v", err) })
		for _, record := range fetches.Records() {
			p, err := parse(record.Value)
			if err == nil {
				err = charge(ledger, p)
			} else {
				err = deadLetter(client, record, err)
			}
			if err != nil {
				log.Fatal(err) // Nothing of this batch is committed, so it is read again.
			}
		}
		if err := client.CommitUncommittedOffsets(context.Background()); err != nil {
			log.Printf("The commit failed: %v", err)
		}
		client.AllowRebalance()
	}
}
