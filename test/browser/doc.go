// Package browser tests the console in a real headless Chromium, against real processes.
package browser
