// Package migration tests the move from XXL-JOB and back, with real programs and a real MariaDB.
package migration
