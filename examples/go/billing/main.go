// Billing charges each requested payment, and writes the charge to a ledger.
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
	_, err := fmt.Fprintln(ledger, p.ID, p.Cents)
	return err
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
	)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	queue := make(chan *kgo.Record, 1000)
	go func() {
		for record := range queue {
			p, err := parse(record.Value)
			if err == nil {
				err = charge(ledger, p)
			}
			if err != nil {
				log.Printf("Could not charge the payment at offset %d: %v", record.Offset, err)
			}
		}
	}()

	for {
		fetches := client.PollRecords(ctx, 50)
		if ctx.Err() != nil {
			return
		}
		fetches.EachError(func(_ string, _ int32, err error) { log.Printf("Kafka reports: %v", err) })
		for _, record := range fetches.Records() {
			queue <- record
		}
	}
}
