package console

import (
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

// chart is a bar chart in percent, so that it fits any width and its text stays sharp.
type chart struct {
	Title  string
	Bars   []bar
	Ticks  []string // from the top down
	Labels []string // from left to right
	Legend []legendEntry
}

type bar struct {
	X, Width    float64
	Title, Link string
	Parts       []barPart
}

// barPart is in the chart's own unit until the chart is fitted.
type barPart struct {
	Class     string
	Y, Height float64
}

type legendEntry struct{ Class, Name, Value, Link string }

// Empty reports whether there is nothing to draw.
func (c chart) Empty() bool {
	return !slices.ContainsFunc(c.Bars, func(b bar) bool { return len(b.Parts) > 0 })
}

// fit scales the bars to an axis that ends on a round number, and spreads them over so many places.
func (c *chart) fit(places int, round func(float64) float64, tick func(float64) string) {
	const thinnest = 1.5 // so that one failure among thousands still shows
	top := 0.0
	for _, b := range c.Bars {
		for _, p := range b.Parts {
			top = max(top, p.Y+p.Height)
		}
	}
	top = 2 * round(top/2)
	c.Ticks = []string{tick(top), tick(top / 2), "0"}
	for i := range c.Bars {
		b, pitch := &c.Bars[i], 100/float64(places)
		b.X, b.Width = hundredths(pitch*(float64(places-len(c.Bars)+i)+0.12)), hundredths(pitch*0.76)
		for j, p := range b.Parts {
			height := max(p.Height/top*100, thinnest)
			b.Parts[j] = barPart{p.Class, hundredths(max(100-p.Y/top*100-height, 0)), hundredths(height)}
		}
	}
}

func hundredths(x float64) float64 { return math.Round(x*100) / 100 }

// roundUp gives the next of 1, 2, 3, 5, 10, 15, 20 and so on.
func roundUp(x float64) float64 {
	magnitude := math.Pow(10, math.Floor(math.Log10(max(x, 1))))
	for _, factor := range []float64{1, 1.5, 2, 3, 5} {
		if round := math.Floor(factor * magnitude); x <= round {
			return round
		}
	}
	return 10 * magnitude
}

func (v *visit) fitMillis(c *chart, places int) {
	c.fit(places, func(millis float64) float64 {
		for _, unit := range []float64{3_600_000, 60_000} {
			if millis >= unit {
				return unit * roundUp(millis/unit)
			}
		}
		return roundUp(millis)
	}, v.millis)
}

func (v *visit) millis(n float64) string {
	return v.duration(time.Duration(n * float64(time.Millisecond)))
}

func (v *visit) axisLabels(first, middle, last time.Time) []string {
	layout := "15:04"
	if length := last.Sub(first); length > day {
		layout = "01-02"
	} else if length < 10*time.Minute {
		layout = time.TimeOnly
	}
	return []string{first.In(v.zone).Format(layout), middle.In(v.zone).Format(layout), last.In(v.zone).Format(layout)}
}

func (v *visit) periodChart(title string, periods []service.Period) chart {
	c := chart{Title: v.say(title), Labels: v.axisLabels(periods[0].Date, periods[len(periods)/2].Date, periods[len(periods)-1].Date)}
	for _, p := range periods {
		c.Bars = append(c.Bars, bar{Title: p.Date.In(v.zone).Format("2006-01-02 15:04")})
	}
	return c
}

// stackOrder has what went wrong at the bottom, where heights are easiest to compare.
var stackOrder = []job.Status{job.Failed, job.TimedOut, job.Lost, job.Missed, job.Cancelled, job.Skipped, job.Succeeded}

func (v *visit) outcomeChart(periods []service.Period, step time.Duration) chart {
	c, totals := v.periodChart("ui.runs_by_outcome", periods), map[job.Status]int64{}
	runs := func(since time.Time, query url.Values) string {
		query["since"], query["app"] = []string{since.In(v.zone).Format(localLayout)}, v.form["app"]
		return v.base + "/runs?" + query.Encode()
	}
	for i, p := range periods {
		b, sum := &c.Bars[i], 0.0
		for _, status := range stackOrder {
			if n := p.Counts[status]; n > 0 {
				b.Parts = append(b.Parts, barPart{string(status), sum, float64(n)})
				b.Title += "\n" + v.status(status) + " " + count(n)
				sum, totals[status] = sum+float64(n), totals[status]+n
			}
		}
		if sum > 0 {
			slices.Reverse(b.Parts) // the lowest is drawn last, and so is never covered
			b.Link = runs(p.Date, url.Values{"until": {p.Date.Add(step).In(v.zone).Format(localLayout)}})
		}
	}
	for _, status := range job.Statuses {
		if n := totals[status]; n > 0 {
			c.Legend = append(c.Legend, legendEntry{string(status), v.status(status), count(n), runs(periods[0].Date, url.Values{"status": {string(status)}})})
		}
	}
	c.fit(len(periods), roundUp, func(n float64) string { return strings.ReplaceAll(humanize.SIWithDigits(n, 1, ""), " ", "") })
	return c
}

func (v *visit) lagChart(periods []service.Period) chart {
	return v.spreadChart("ui.fire_lag", periods, func(p service.Period) (n, total, most int64) { return p.Fired, p.TotalLagMillis, p.MaxLagMillis })
}

func (v *visit) lengthChart(periods []service.Period) chart {
	return v.spreadChart("ui.duration", periods, func(p service.Period) (n, total, most int64) { return p.Started, p.TotalMillis, p.MaxMillis })
}

// spreadChart draws each period's mean in front of its longest.
func (v *visit) spreadChart(title string, periods []service.Period, measure func(service.Period) (n, total, most int64)) chart {
	c, meanName, mostName := v.periodChart(title, periods), v.say("ui.mean"), v.say("ui.longest")
	var allN, allTotal, allMost int64
	for i, p := range periods {
		if n, total, most := measure(p); n > 0 {
			mean := float64(total) / float64(n)
			c.Bars[i].Parts = []barPart{{"most", 0, float64(most)}, {"mean", 0, mean}}
			c.Bars[i].Title += "\n" + meanName + " " + v.millis(mean) + "\n" + mostName + " " + v.millis(float64(most))
			allN, allTotal, allMost = allN+n, allTotal+total, max(allMost, most)
		}
	}
	if allN > 0 {
		c.Legend = []legendEntry{{"mean", meanName, v.millis(float64(allTotal) / float64(allN)), ""}, {"most", mostName, v.millis(float64(allMost)), ""}}
	}
	v.fitMillis(&c, len(periods))
	return c
}

// durationChart has a bar for each run that started and has ended. The runs come newest first.
func (v *visit) durationChart(runs []*job.Run) chart {
	c := chart{Title: v.say("ui.duration_of_recent_runs")}
	var times []time.Time
	drawn := map[job.Status]int{}
	for _, r := range slices.Backward(runs) {
		if r.Status.Ended() && !r.StartedAt.IsZero() && r.Status != job.Lost {
			times = append(times, r.StartedAt)
			drawn[r.Status]++
			c.Bars = append(c.Bars, bar{
				Title: v.exact(r.StartedAt) + "\n" + v.status(r.Status) + " " + v.took(r.StartedAt, r.EndedAt), Link: v.base + runPath(r.ID),
				Parts: []barPart{{string(r.Status), 0, float64(r.EndedAt.Sub(r.StartedAt).Milliseconds())}},
			})
		}
	}
	for _, status := range job.Statuses {
		if n := drawn[status]; n > 0 {
			c.Legend = append(c.Legend, legendEntry{string(status), v.status(status), count(n), ""})
		}
	}
	const fewest = 20 // places, so that a few bars are not drawn as slabs
	if n := len(times); n >= fewest {
		c.Labels = v.axisLabels(times[0], times[n/2], times[n-1])
	} else if n > 0 {
		c.Labels = []string{"", v.axisLabels(times[0], times[0], times[n-1])[2]}
	}
	v.fitMillis(&c, max(len(c.Bars), fewest))
	return c
}
