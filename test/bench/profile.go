package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/pprof"
)

// startProfiles profiles this process, and each server that allows it, until end is called.
func (t *trial) startProfiles() (end func() error, err error) {
	var ends []func() error
	end = func() (err error) {
		for _, end := range ends {
			err = errors.Join(err, end())
		}
		return err
	}
	if t.profile == "" {
		return end, nil
	}
	path := func(process string) string { return filepath.Join(t.profile, t.name+"-"+process+".prof") }
	for _, server := range t.Servers() {
		if server.pprof != "" {
			end, err := profileRemote(server.pprof, path(server.name))
			if err != nil {
				return nil, err
			}
			ends = append(ends, end, func() error { return saveHeap(server.pprof, path(server.name+"-heap")) })
		}
	}
	file, err := os.Create(path("bench"))
	if err != nil {
		return nil, err
	}
	ends = append(ends, func() error {
		pprof.StopCPUProfile()
		return file.Close()
	})
	return end, pprof.StartCPUProfile(file)
}

// profileRemote asks for a profile longer than any trial. Closing our side of the connection ends
// the request's context, upon which net/http/pprof sends what it has.
func profileRemote(address, path string) (end func() error, err error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(conn, "GET /debug/pprof/profile?seconds=86400 HTTP/1.1\r\nHost: %s\r\n\r\n", address)
	return func() error {
		defer conn.Close()
		if err := conn.(*net.TCPConn).CloseWrite(); err != nil {
			return err
		}
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			return err
		}
		return saveProfile(response, path)
	}, err
}

func saveHeap(address, path string) error {
	response, err := http.Get("http://" + address + "/debug/pprof/heap?gc=1")
	if err != nil {
		return err
	}
	return saveProfile(response, path)
}

func saveProfile(response *http.Response, path string) error {
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("no profile for %s: %s", path, data)
	}
	return errors.Join(err, os.WriteFile(path, data, 0o644))
}
