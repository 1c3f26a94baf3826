// Package release checks what a newcomer meets first: the help, the manual, the deployment files and the SDK's weight.
package release
