package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
)

const (
	maxReplyBytes     = 16 << 10
	longestRetryAfter = time.Hour
)

// client follows no redirect, because only an administrator says where a channel points.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// refusalError is a receiver's no.
type refusalError struct {
	message    string
	retryAfter time.Duration
}

func (e *refusalError) Error() string { return e.message }

// post returns the body of a 2xx reply.
func post(ctx context.Context, target string, header http.Header, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the channel's URL is not valid")
	}
	request.Header = header
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	request.Header.Set("User-Agent", "jetjob")
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // without the URL
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)) // the status has said what matters
	if response.StatusCode/100 == 2 {
		return reply, nil
	}
	refused := &refusalError{message: fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))}
	if len(reply) > 0 {
		refused.message += ": " + string(reply)
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		refused.retryAfter = min(time.Duration(seconds)*time.Second, longestRetryAfter)
	}
	return nil, refused
}

func postJSON(ctx context.Context, target string, body any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // which would make a text up to six times as long
	if err := encoder.Encode(body); err != nil {
		return nil, err
	}
	return post(ctx, target, http.Header{}, encoded.Bytes())
}

func sign(key []byte, content string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(content))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// postWebhook follows the Standard Webhooks specification.
func postWebhook(ctx context.Context, channel *api.ChannelSpec, _ string, m *api.AlertMessage) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	key, err := channel.WebhookKey()
	if err != nil {
		return err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	header := http.Header{"Webhook-Id": {m.ID}, "Webhook-Timestamp": {timestamp}}
	if len(key) > 0 {
		header.Set("Webhook-Signature", "v1,"+sign(key, m.ID+"."+timestamp+"."+string(body)))
	}
	_, err = post(ctx, channel.URL, header, body)
	return err
}
