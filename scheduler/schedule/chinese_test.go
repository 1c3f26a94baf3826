package schedule

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/job"
)

func TestDescribeInChinese(t *testing.T) {
	day := time.Date(2031, 3, 4, 5, 6, 7, 0, time.UTC)
	for want, spec := range map[string]job.Schedule{
		"每天 02:00（Asia/Shanghai）":                  {Cron: "0 0 2 * * ?", Zone: "Asia/Shanghai"},
		"每周一至周五 09:00、18:00（UTC）":                  {Cron: "0 9,18 * * MON-FRI"},
		"每周六、周日，每小时的第 5 分钟（UTC）":                   {Cron: "5 * * * SAT,SUN"},
		"9 至 17 点的每 15 分钟（UTC）":                    {Cron: "*/15 9-17 * * *"},
		"每 10 秒（UTC）":                              {Cron: "*/10 * * * * ?"},
		"每年 1、7 月 1 日 00:00（UTC）":                  {Cron: "0 0 1 1,7 *"},
		"2031 年 2 月最后一天 00:00（UTC）":                {Cron: "0 0 0 L 2 ? 2031"},
		"每月倒数第 3 天 00:00（UTC）":                     {Cron: "0 0 0 L-2 * ?"},
		"每月离 15 日最近的工作日（周一至周五）00:00（UTC）":          {Cron: "0 0 0 15W * ?"},
		"每月第 2 个周二 08:30（UTC）":                     {Cron: "0 30 8 ? * TUE#2"},
		"每月 13 日以及每周五 00:00（UTC）":                  {Cron: "0 0 13 * FRI"},
		"每 1 分 30 秒，最多延后 5 秒（UTC）":                 {Every: job.Duration(90 * time.Second), Jitter: job.Duration(5 * time.Second)},
		"每小时，至 2031 年 3 月 4 日 05:06:07 止（UTC）":     {Every: job.Duration(time.Hour), End: day},
		"上次运行结束后 30 秒（UTC）":                        {FixedDelay: job.Duration(30 * time.Second)},
		"仅一次，2031 年 3 月 4 日 05:06:07（UTC）":         {At: day},
		"按日历 cn，每年 3、9 月第 2 个工作日 09:00（UTC）":       {Cron: "0 9 * 3,9 *", Calendar: "cn", WorkingDay: 2},
		"按日历 cn，每月最后一个工作日 09:00（UTC）":              {Cron: "0 9 * * *", Calendar: "cn", WorkingDay: -1},
		"每月 10 日 09:00，逢日历 cn 的休息日则顺延到下一个工作日（UTC）": {Cron: "0 9 10 * *", Calendar: "cn", OnExcluded: job.ExcludedNext},
	} {
		compiled, err := Compile(spec, day.AddDate(-1, 0, 0))
		require.NoError(t, err, want)
		assert.Equal(t, want, DescribeInChinese(compiled))
	}
}
