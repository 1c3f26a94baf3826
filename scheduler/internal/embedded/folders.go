package embedded

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/nats-io/nats-server/v2/server"
)

// What a server makes in the data folder.
const (
	// StoreFolder has the streams of a single server.
	StoreFolder = server.JetStreamStoreDir
	// A member keeps its streams apart from those, which NATS would delete as orphans.
	clusterFolder = "cluster"
	// retiredFolder is where a single server's streams stay once the cluster has them.
	retiredFolder = StoreFolder + ".before-cluster"
)

// StoredIn names the folder in which a server has left its streams, alone or as a member. It is empty if there is none.
func StoredIn(dir string) string {
	for _, folder := range []string{StoreFolder, clusterFolder} {
		if path := filepath.Join(dir, folder); exists(path) {
			return path
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// refuseMemberAlone keeps a member from starting over, empty, beside the cluster that it belongs to.
func refuseMemberAlone(dir string) error {
	if exists(filepath.Join(dir, clusterFolder, foundedFile)) {
		return fmt.Errorf("the data folder %s belongs to a cluster: start it with --cluster-listen and --cluster-peers", dir)
	}
	return nil
}
