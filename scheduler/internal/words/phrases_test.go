package words

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/calendarfile"
	"github.com/jetjob/jetjob/scheduler/placeholder"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// sample fills in a format, with a different value for each verb.
func sample(format string) (message string, values []string) {
	return verb.ReplaceAllStringFunc(format, func(v string) string {
		value := strconv.Itoa(7001 + len(values))
		switch v[len(v)-1] {
		case 'd':
		case 'q':
			value = strconv.Quote(`a": b` + value)
		default:
			value = "a/$" + value
		}
		values = append(values, value)
		return value
	}), values
}

func TestEveryPhraseIsFoundAndKeepsItsFacts(t *testing.T) {
	reference := regexp.MustCompile(`\$(\d)|\$\{[tpns](\d)}`)
	for b, phrases := range books() {
		for _, p := range phrases {
			message, values := sample(p.format)
			found, _ := b.find(message)
			assert.Equal(t, p.format, found.format, "another phrase takes its place")
			assert.NotContains(t, reference.ReplaceAllString(p.chinese, ""), "$", p.format)
			if !word.MatchString(p.format) || p.format == "%s, and %s" || p.format == "this %s" {
				continue // its Chinese is that of its values
			}
			assert.True(t, isChinese(p.chinese), p.format)
			chinese, _ := b.translate(message, 0)
			// That one quotes the schedule in English, and the form shows it in Chinese.
			if !strings.HasPrefix(p.format, "would never fire") {
				for _, value := range values {
					assert.Contains(t, chinese, value, p.format)
				}
			}
			if b == refusals {
				assert.Equal(t, "app days.csv：第 3 行："+chinese, Chinese.Refusal("app days.csv: line 3: "+message))
			}
		}
	}
}

func TestMessagesThatArePutTogetherAreTranslatedThroughout(t *testing.T) {
	now := time.Date(2031, 1, 2, 0, 0, 0, 0, time.UTC)
	ofField := func(err error) string {
		var fault *job.FieldError
		require.ErrorAs(t, err, &fault)
		return fault.Message
	}
	cron := func(expression string) string {
		_, err := schedule.Compile(job.Schedule{Cron: expression}, now)
		return ofField(err)
	}
	file := func(text string) string {
		_, err := calendarfile.Read("节假日.txt", []byte(text), calendarfile.Options{Now: now})
		require.Error(t, err)
		return err.Error()
	}
	event := func(lines string) string {
		return file("BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:元旦: 休\n" + lines + "\nEND:VEVENT\nEND:VCALENDAR")
	}
	_, badPlaceholder := placeholder.Parse(&job.Spec{Command: []string{"echo", "{{scheduled | YYYY-mm}}"}})
	badName := (&job.Calendar{Name: "cn", Exclude: []string{"2031-01-01 " + strings.Repeat("x", 300)}}).Validate()

	for _, c := range [][2]string{
		{cron("61 * * * *"), `分钟字段 "61"："61" 在此处无效，可用 0 到 59`},
		{cron("0 0 1 1, *"), `月字段 "1,"：缺少取值，可用 1 到 12，或 JAN 到 DEC`},
		{file("2031-02-02..2031-01-01"), "节假日.txt：第 1 行：2031-01-01 早于 2031-02-02：请把较早的日期写在前面"},
		{file("BEGIN:VCALENDAR\nVERSION:2.0"), "节假日.txt：iCalendar 文件已损坏（缺少结尾的 END:VCALENDAR）：请重新下载或导出"},
		{event("DTSTART:20310102\nDTEND:20310101"), `节假日.txt：日程 "元旦: 休"：结束时间早于开始时间：请修正 DTEND`},
		{event("DTSTART:20310101\nRRULE:FREQ=HOURLY"), `节假日.txt：日程 "元旦: 休"：重复规则 RRULE 无法使用（重复周期小于一天）：请修正，或直接列出日期`},
		{ofField(badPlaceholder), "占位符 {{scheduled …}} 有误：mm 表示分钟，应写在 HH 之后：月份请写 MM（如需原样保留，请以 {{! 开头）"},
		{ofField(badName), fmt.Sprintf("名称有误：共 300 字节，上限为 %d：请缩短", job.MaxLabelLength)},
		{"makes a cycle: a/x after a/y after a/x", "形成了循环依赖：a/x 依赖 a/y 依赖 a/x"},
		{"run 7 has already ended: its status is timed_out", "运行 7 已结束，状态为“超时”"},
		{"no job has app a and tag year", "没有属于应用 a 且带有标签 year 的任务"},
		{"the handler takes a value of type string or integer, not this array", "处理器要求类型为 string 或 integer，实际为 array"},
		{
			"nothing was done, because the store does not answer, and the disk is nearly full (1 GiB free): jobs still fire, and new work is taken again once 2 GiB is free",
			"操作未执行：存储无响应；磁盘即将写满（剩余 1 GiB）：任务仍会触发，剩余空间达到 2 GiB 后恢复接受新的请求",
		},
	} {
		assert.Equal(t, c[1], Chinese.Refusal(c[0]))
		assert.Equal(t, c[0], English.Refusal(c[0]))
	}
}

func TestTextFromOutsideStaysAsItIs(t *testing.T) {
	for _, text := range []string{"", "year", "timeout after 5s", `Post "http://a": dial tcp: refused, and more`, strings.Repeat("a: ", 700)} {
		assert.Equal(t, text, Chinese.Refusal(text))
		assert.Equal(t, "渠道 ops 测试失败："+text, Chinese.Refusal("the test of channel ops failed: "+text))
	}
	for _, text := range []string{"there is no job a/b", "the output was empty", "the fix, version 2"} {
		assert.Equal(t, text, Chinese.Reason(&job.Reason{Code: job.ReasonError, Text: text}))
	}
}

func TestNotesOfJetjobsOwnAreTranslated(t *testing.T) {
	assert.Equal(t, "输出无效：不是有效的 JSON", Chinese.Reason(&job.Reason{Code: job.ReasonError, Text: "the output is not JSON"}))
	assert.Equal(t, "在代码中声明，版本号 3", Chinese.Note("declared in code, version 3"))
	assert.Equal(t, "日志缺失：已过期", Chinese.Note("the log is missing: it has expired"))
	assert.Equal(t, "did not start", English.Note("did not start"))
}

func TestTheAuditTrailAndTheMarkOfACutAreTranslated(t *testing.T) {
	for english, chinese := range map[string]string{
		"calendar cn": "日历 cn", "backfill 7": "补跑 7", "flow 8": "工作流 8", "sso:mei": "sso:mei",
		"2031-01-01T00:00:00Z through 2031-01-02": "2031-01-01T00:00:00Z 至 2031-01-02",
		"ended before 2031-01-01T00:00:00Z":       "在 2031-01-01T00:00:00Z 之前结束",
	} {
		assert.Equal(t, chinese, Chinese.Audited(english))
		assert.Equal(t, english, English.Audited(english))
	}
	assert.Equal(t, "a walk through it", Chinese.Note("a walk through it"))

	cut := job.Cut(strings.Repeat("x", 100), 27)
	assert.Equal(t, "xxx…［已截断，原有 100 字节］", Chinese.Note(cut))
	assert.Equal(t, Chinese.Note(cut), Chinese.Refusal(cut))
	assert.Equal(t, cut, English.Note(cut))
}
