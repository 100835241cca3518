//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

func peakMB(ended *exec.Cmd) float64 {
	peak := float64(ended.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / 1e6
	}
	return peak * 1024 / 1e6
}

func (b *bench) analyzeOnce(path string, environment ...string) cost {
	command := exec.Command(b.Binary, "analyze", path, "--format", "json")
	command.Env, command.Stderr = append(os.Environ(), environment...), os.Stderr
	seconds := millisecondsOf(func() { check(command.Run()) }) / 1000
	return cost{seconds: seconds, peakMB: peakMB(command)}
}

func (b *bench) analyze(path string) cost {
	return b.typical(func() cost { return b.analyzeOnce(path) })
}

// server is a running `stepscope serve` on a loopback port of its own.
type server struct {
	command *exec.Cmd
	site    string
}

func (b *bench) newDataFolder() string { return must(os.MkdirTemp(b.scratch, "data-")) }

// serve starts a server whose workspace holds the given input.
func (b *bench) serve(data, input string) *server {
	command := exec.Command(b.Binary, "serve", "--addr", "127.0.0.1:0", "--workspace", filepath.Dir(input), "--data", data)
	output := must(command.StdoutPipe())
	check(command.Start())
	return &server{command: command, site: strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))}
}

func (s *server) stop() {
	check(s.command.Process.Signal(os.Interrupt))
	check(s.command.Wait())
}

// ask returns the body of a successful answer. A request with a body is a POST.
func (s *server) ask(address string, body []byte) ([]byte, error) {
	request := must(http.NewRequest(http.MethodGet, s.site+address, bytes.NewReader(body)))
	if body != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: %s: %.200s", address, response.Status, answer)
	}
	return answer, err
}

func (s *server) millisecondsFor(address string) float64 {
	return millisecondsOf(func() { must(s.ask(address, nil)) })
}

// load imports a path and returns its id once it is ready.
func (s *server) load(path string) (string, error) {
	var dataset struct{ ID, State string }
	answer, err := s.ask("api/datasets", must(json.Marshal(map[string]string{"path": path})))
	for err == nil {
		if err = json.Unmarshal(answer, &dataset); dataset.State == "ready" {
			break
		} else if dataset.State == "failed" {
			return "", fmt.Errorf("%s: %s", path, answer)
		}
		time.Sleep(10 * time.Millisecond)
		answer, err = s.ask("api/datasets/"+dataset.ID, nil)
	}
	return dataset.ID, err
}

// importInto times one import by a server that does nothing else.
func (b *bench) importInto(data, path string) (id string, spent cost) {
	s := b.serve(data, path)
	defer func() {
		s.stop()
		spent.peakMB, spent.diskGB = peakMB(s.command), gigabytesIn(data)
	}()
	spent.seconds = millisecondsOf(func() { id = must(s.load(path)) }) / 1000
	return id, spent
}

func (b *bench) importOnly(path string) cost {
	return b.typical(func() cost {
		data := b.newDataFolder()
		defer os.RemoveAll(data)
		_, spent := b.importInto(data, path)
		return spent
	})
}
