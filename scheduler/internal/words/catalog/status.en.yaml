status.waiting: waiting
status.running: running
status.succeeded: succeeded
status.failed: failed
status.timed_out: timed out
status.cancelled: cancelled
status.lost: lost
status.skipped: skipped
status.missed: missed
