package subjects

// Inboxes is where a worker receives answers. Each app's account has its own.
const Inboxes = "_INBOX.>"

// FromWorkers is all that the workers of an app may send.
func FromWorkers(app string) []string {
	return []string{Claims(app, Any), Results(app, Any), Logs(app, Any), Heartbeats(app, Any), Outputs(app, Any)}
}

// ToWorkers is all that the workers of an app may receive, besides answers.
func ToWorkers(app string) []string {
	return []string{Triggers(app, Any), Signals(app, Any)}
}
