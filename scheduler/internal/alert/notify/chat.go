package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
)

func postSlack(ctx context.Context, channel *api.ChannelSpec, _ string, m *api.AlertMessage) error {
	_, err := postJSON(ctx, channel.URL, struct {
		Text        string `json:"text"`
		Markdown    bool   `json:"mrkdwn"`
		UnfurlLinks bool   `json:"unfurl_links"`
		UnfurlMedia bool   `json:"unfurl_media"`
	}{Text: m.Title + "\n" + m.Text})
	return err
}

// robotText is a plain message of DingTalk and of WeCom.
type robotText struct {
	Type string `json:"msgtype"`
	Text struct {
		Content string `json:"content"`
	} `json:"text"`
}

func textOf(m *api.AlertMessage) robotText {
	text := robotText{Type: "text"}
	text.Text.Content = m.Title + "\n" + m.Text
	return text
}

func postDingTalk(ctx context.Context, channel *api.ChannelSpec, _ string, m *api.AlertMessage) error {
	target, err := url.Parse(channel.URL)
	if err != nil {
		return errors.New("the channel's URL is not valid")
	}
	if channel.Secret != "" {
		timestamp, query := strconv.FormatInt(time.Now().UnixMilli(), 10), target.Query()
		query.Set("timestamp", timestamp)
		query.Set("sign", sign([]byte(channel.Secret), timestamp+"\n"+channel.Secret))
		target.RawQuery = query.Encode()
	}
	// A robot that is too fast is shut out for ten minutes.
	return postToRobot(ctx, target.String(), textOf(m), map[int]time.Duration{130101: 10 * time.Minute, 410100: 10 * time.Minute})
}

func postWeCom(ctx context.Context, channel *api.ChannelSpec, _ string, m *api.AlertMessage) error {
	return postToRobot(ctx, channel.URL, textOf(m), map[int]time.Duration{45009: time.Minute})
}

// postFeishu sends a post, whose text elements are plain. Its text messages are not.
func postFeishu(ctx context.Context, channel *api.ChannelSpec, _ string, m *api.AlertMessage) error {
	type element struct {
		Tag  string `json:"tag"`
		Text string `json:"text"`
	}
	var body struct {
		Timestamp string `json:"timestamp,omitempty"`
		Sign      string `json:"sign,omitempty"`
		Type      string `json:"msg_type"`
		Content   struct {
			Post struct {
				// The only version is shown in every language.
				Version struct {
					Title string      `json:"title"`
					Lines [][]element `json:"content"`
				} `json:"zh_cn"`
			} `json:"post"`
		} `json:"content"`
	}
	body.Type = "post"
	version := &body.Content.Post.Version
	version.Title = m.Title
	for line := range strings.SplitSeq(m.Text, "\n") {
		version.Lines = append(version.Lines, []element{{"text", cmp.Or(line, " ")}})
	}
	if channel.Secret != "" {
		// Unlike DingTalk, Feishu has the timestamp and the secret as the key, and signs nothing.
		body.Timestamp = strconv.FormatInt(time.Now().Unix(), 10)
		body.Sign = sign([]byte(body.Timestamp+"\n"+channel.Secret), "")
	}
	return postToRobot(ctx, channel.URL, body, map[int]time.Duration{11232: time.Minute})
}

// postToRobot is for the providers that report errors inside an HTTP 200. throttled has their
// codes for "too fast", and how long to wait after each.
func postToRobot(ctx context.Context, target string, body any, throttled map[int]time.Duration) error {
	data, err := postJSON(ctx, target, body)
	if err != nil {
		return err
	}
	var reply struct {
		ErrCode *int   `json:"errcode"`
		ErrMsg  string `json:"errmsg"`
		Code    *int   `json:"code"`
		Msg     string `json:"msg"`
	}
	err = json.Unmarshal(data, &reply)
	switch code := cmp.Or(reply.ErrCode, reply.Code); {
	case err != nil || code == nil:
		return errors.New("the answer is not that of a chat robot: check the channel's URL and kind")
	case *code != 0:
		return &refusalError{fmt.Sprintf("refused with code %d: %s", *code, cmp.Or(reply.ErrMsg, reply.Msg)), throttled[*code]}
	}
	return nil
}
