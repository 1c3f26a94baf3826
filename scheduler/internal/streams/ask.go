package streams

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Ask makes a request of JetStream's that the client library lacks, and turns a refusal into a
// *jetstream.APIError. It returns the subject on which to go on, if the answer names one.
func Ask(ctx context.Context, conn *nats.Conn, subject string, request []byte, timeout time.Duration) (next string, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	msg, err := conn.RequestWithContext(ctx, subject, request)
	if err != nil || len(msg.Data) == 0 {
		return "", err
	}
	var answer struct {
		Error   *jetstream.APIError `json:"error"`
		Subject string              `json:"deliver_subject"`
	}
	switch err := json.Unmarshal(msg.Data, &answer); {
	case err != nil:
		return "", fmt.Errorf("NATS answers %.200q", msg.Data)
	case answer.Error != nil:
		return "", answer.Error
	default:
		return answer.Subject, nil
	}
}
