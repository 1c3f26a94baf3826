// Package worker is jetjob's Go SDK. A worker offers named handlers to one app, takes attempts
// from the scheduler over NATS, and reports what became of them.
//
// Make handlers with [Func], give them to [New], and call [Worker.Run]. Package workertest runs a
// handler with no server.
package worker
