package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// DescribeInChinese is Describe in Simplified Chinese, as in "每周一至周五 09:00（Europe/Berlin）".
// The schedule must be one that this package has made.
func DescribeInChinese(s Schedule) string {
	o := s.(outlined).outline()
	instant := func(t time.Time) string { return t.In(o.location).Format("2006 年 1 月 2 日 15:04:05") }
	var clauses []string
	switch {
	case o.pattern != nil:
		clauses = []string{chinesePattern(o.pattern, o.calendar)}
	case o.every > 0:
		clauses = []string{chineseInterval(o.every)}
	case o.delay > 0:
		clauses = []string{"上次运行结束后 " + chineseDuration(o.delay)}
	default:
		clauses = []string{"仅一次，" + instant(o.at)}
	}
	switch rule := o.calendar; {
	case rule.workingDay != 0 && o.pattern != nil: // the pattern has named the day
		clauses = slices.Insert(clauses, 0, "按日历 "+rule.name)
	case rule.workingDay != 0:
		clauses = slices.Insert(clauses, 0, "按日历 "+rule.name, chineseWorkingDay(rule.workingDay))
	case rule.name != "":
		clauses = append(clauses, chineseCalendar(o.calendar))
	}
	if !o.start.IsZero() {
		clauses = append(clauses, "自 "+instant(o.start)+" 起")
	}
	if !o.end.IsZero() {
		clauses = append(clauses, "至 "+instant(o.end)+" 止")
	}
	if o.jitter > 0 {
		clauses = append(clauses, "最多延后 "+chineseDuration(o.jitter))
	}
	return fmt.Sprintf("%s（%s）", strings.Join(clauses, "，"), o.location)
}

// chinesePattern goes from the year down to the second.
func chinesePattern(p *pattern, rule calendarRule) string {
	var scope string
	if stride := strideOf(p.years); stride > 1 && len(p.years) > 3 {
		scope = fmt.Sprintf("%d 至 %d 年每 %d 年", p.years[0], p.years[len(p.years)-1], stride)
	} else if p.years != nil {
		scope = chineseNumbers(p.years) + " 年"
	}
	if p.months != through(1, 12) {
		if scope == "" {
			scope = "每年"
		}
		scope += " " + chineseNumbers(p.months.members()) + " 月"
	}
	days, clocks := chineseDays(&p.days), p.clockTimes()
	switch {
	case rule.workingDay != 0 && days != "":
		days += "且恰逢" + chineseWorkingDay(rule.workingDay)
	case rule.workingDay != 0:
		days = chineseWorkingDay(rule.workingDay)
	case days == "" && clocks != nil && (rule.name == "" || rule.moves()):
		days = "每天"
	}
	switch {
	case p.months != through(1, 12) && strings.HasPrefix(days, "每月"):
		days = scope + strings.TrimPrefix(days, "每月")
	case scope != "" && days != "":
		days = scope + "的" + days
	default:
		days = scope + days
	}
	switch {
	case clocks != nil:
		// A full-width bracket brings its own space.
		return strings.ReplaceAll(strings.TrimSpace(days+" "+strings.Join(clocks, "、")), "） ", "）")
	case days == "":
		return chineseClock(p)
	}
	return days + "，" + chineseClock(p)
}

func chineseClock(p *pattern) (text string) {
	for _, term := range p.clockTerms() {
		var words string
		switch {
		case term.beat > 0:
			words = chineseInterval(time.Duration(term.beat) * term.unit)
		case term.unit == time.Hour:
			words = chineseNumbers(term.values.members()) + " 点"
		default:
			words = "第 " + chineseNumbers(term.values.members()) + " " + chineseUnits[term.unit]
		}
		if text != "" {
			words += "的"
		}
		text = words + text
	}
	return text
}

// chineseDays returns "" for every day.
func chineseDays(d *days) string {
	switch {
	case d.everyDay():
		return ""
	case d.everyWeekday():
		return chineseDates(d)
	case d.everyDate():
		return chineseWeekdays(d)
	case d.either:
		return chineseDates(d) + "以及" + chineseWeekdays(d)
	}
	return chineseDates(d) + "且恰逢" + strings.TrimPrefix(chineseWeekdays(d), "每")
}

// chineseWeekday names its days, because 工作日 alone is a working day of a calendar.
const chineseWeekday = "工作日（周一至周五）"

func chineseDates(d *days) string {
	fromEnd := func(distance int) string {
		if distance == 0 {
			return "最后一天"
		}
		return fmt.Sprintf("倒数第 %d 天", distance+1)
	}
	var dates []string
	if d.dates != 0 {
		dates = append(dates, " "+chineseNumbers(d.dates.members())+" 日")
	}
	for _, date := range d.nearest.members() {
		dates = append(dates, fmt.Sprintf("离 %d 日最近的%s", date, chineseWeekday))
	}
	for _, distance := range d.fromEnd.members() {
		dates = append(dates, fromEnd(distance))
	}
	for _, distance := range d.nearestFromEnd.members() {
		if distance == 0 {
			dates = append(dates, "最后一个"+chineseWeekday)
		} else {
			dates = append(dates, "离"+fromEnd(distance)+"最近的"+chineseWeekday)
		}
	}
	return "每月" + strings.Join(dates, "、")
}

func chineseWeekdays(d *days) string {
	weekdays := d.weekdays.members()
	if d.weekdays.has(int(time.Sunday)) {
		weekdays = append(weekdays[1:], 7) // the week ends with it
	}
	names := chineseRuns(weekdays, "至", func(n int) string { return "周" + string([]rune("一二三四五六日")[n-1]) })
	switch d.week {
	case 0:
		return "每" + names
	case lastWeek:
		return "每月最后一个" + names
	}
	return fmt.Sprintf("每月第 %d 个%s", d.week, names)
}

func chineseCalendar(rule calendarRule) string {
	switch rule.onExcluded {
	case job.ExcludedNext:
		return "逢日历 " + rule.name + " 的休息日则顺延到下一个工作日"
	case job.ExcludedPrevious:
		return "逢日历 " + rule.name + " 的休息日则提前到上一个工作日"
	default:
		return "仅限日历 " + rule.name + " 的工作时间"
	}
}

func chineseWorkingDay(n int) string {
	switch {
	case n == -1:
		return "每月最后一个工作日"
	case n < 0:
		return fmt.Sprintf("每月倒数第 %d 个工作日", -n)
	}
	return fmt.Sprintf("每月第 %d 个工作日", n)
}

func chineseNumbers(numbers []int) string { return chineseRuns(numbers, " 至 ", strconv.Itoa) }

func chineseRuns(numbers []int, to string, name func(int) string) string {
	return strings.Join(nameRuns(numbers, to, name), "、")
}

var chineseUnits = map[time.Duration]string{time.Hour: "小时", time.Minute: "分钟", time.Second: "秒", time.Millisecond: "毫秒"}

func chineseDuration(d time.Duration) string {
	return spellDuration(d, func(n int64, unit time.Duration) string {
		if unit == time.Minute && d%time.Minute != 0 { // seconds follow
			return fmt.Sprintf("%d 分", n)
		}
		return fmt.Sprintf("%d %s", n, chineseUnits[unit])
	})
}

func chineseInterval(d time.Duration) string {
	if unit, whole := chineseUnits[d]; whole {
		return "每" + unit
	}
	return "每 " + chineseDuration(d)
}
