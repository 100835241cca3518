//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stepscope/analyzer/dataset"
)

// program runs stepscope as a process, under the given flags of ulimit if any.
func program(t *testing.T, ulimit string, arguments ...string) *exec.Cmd {
	script := `exec "$@"`
	if ulimit != "" {
		script = "ulimit " + ulimit + " && " + script
	}
	command := exec.CommandContext(t.Context(), "sh", append([]string{"-c", script, "sh", os.Args[0]}, arguments...)...)
	command.Env = append(os.Environ(), asProgram+"=1", "LC_ALL=C")
	return command
}

type server struct {
	*exec.Cmd
	t *testing.T
	// printed is the address that it announced, and site that of the root.
	printed, site string
}

func startServer(t *testing.T, ulimit, data string, paths ...string) *server {
	s := &server{t: t, Cmd: program(t, ulimit, append([]string{"serve", "--addr=127.0.0.1:0", "--workspace=../../samples", "--data", data}, paths...)...)}
	stdout, err := s.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, s.Start())
	t.Cleanup(s.kill)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	s.printed = strings.TrimSpace(line)
	address, err := url.Parse(s.printed)
	require.NoError(t, err)
	s.site = "http://" + address.Host
	return s
}

func (s *server) kill() { _, _ = s.Process.Kill(), s.Wait() }

type answer struct{ ID, State, Error string }

func (s *server) call(method, path, kind string, body io.Reader) (status int, got answer) {
	request, _ := http.NewRequestWithContext(s.t.Context(), method, s.site+"/api/datasets"+path, body)
	request.Header.Set("Content-Type", kind)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, got
	}
	defer response.Body.Close()
	_ = json.NewDecoder(response.Body).Decode(&got) // not every answer has a body
	return response.StatusCode, got
}

// settle follows an import to its end, or to the server's.
func (s *server) settle(status int, got answer) answer {
	for id := got.ID; status == http.StatusAccepted || got.State == "importing"; time.Sleep(time.Millisecond) {
		status, got = s.call(http.MethodGet, "/"+id, "", nil)
	}
	return got
}

func (s *server) importSample(name string) answer {
	return s.settle(s.call(http.MethodPost, "", "application/json", strings.NewReader(`{"path":"`+name+`.zip"}`)))
}

func uploadOf(content []byte) (kind string, body *bytes.Buffer) {
	body = new(bytes.Buffer)
	form := multipart.NewWriter(body)
	part, _ := form.CreateFormFile("file", "capture.zip")
	_, _ = part.Write(content)
	form.Close()
	return form.FormDataContentType(), body
}

func entries(folder ...string) int {
	found, _ := os.ReadDir(filepath.Join(folder...))
	return len(found)
}

func TestKillsLeaveWholeDatasetsAndNothingElse(t *testing.T) {
	rounds := 50
	if testing.Short() {
		rounds = 5
	}
	data, random := t.TempDir(), rand.New(rand.NewPCG(9, 9))
	// promised is true for what was seen ready and false for what was seen deleted.
	promised := map[string]bool{}
	for range rounds {
		s := startServer(t, "", data)
		start := time.Now()
		victim := s.importSample("quickstart")
		require.Equal(t, "ready", victim.State)
		// The kill falls anywhere in the next few imports and deletes, however fast the machine.
		time.AfterFunc(time.Duration(random.Float64()*2*float64(time.Since(start))), func() { _ = s.Process.Kill() })
		for kept := false; ; kept = true {
			next := s.importSample("quickstart")
			if next.State != "ready" {
				require.Empty(t, next.Error)
				promised[victim.ID] = true
				break
			}
			if !kept {
				promised[next.ID], next = true, s.importSample("quickstart")
			}
			if status, _ := s.call(http.MethodDelete, "/"+victim.ID, "", nil); status != 0 {
				promised[victim.ID] = false
			}
			if victim = next; next.State != "ready" {
				break
			}
		}
		s.kill()
		checkAfterKill(t, data, promised)
	}
}

// checkAfterKill also empties the store, but for one dataset that meets the next kill.
func checkAfterKill(t *testing.T, data string, promised map[string]bool) {
	store, err := dataset.OpenStore(dataset.Config{Data: data})
	require.NoError(t, err)
	defer store.Close()
	for id, kept := range promised {
		_, err := store.Get(id)
		require.Equal(t, kept, err == nil, id)
	}
	listed := store.List()
	require.Equal(t, len(listed), entries(data, "datasets"))
	require.Zero(t, entries(data, "stepscope-scratch"))
	for i, info := range listed {
		d, err := store.Open(info.ID)
		require.NoError(t, err)
		view, err := d.Timeline(0)
		require.NoError(t, err)
		_, err = view.Args(view.Rank.Slices.Args[view.Rank.Work[0]])
		require.NoError(t, err)
		require.Len(t, d.Result.Ranks[0].Steps, 2)
		d.Close()
		if promised[info.ID] = i == 0; i > 0 {
			require.NoError(t, store.Delete(info.ID))
		}
	}
}

// A limit on file size makes writes fail as a full disk does, and needs no privileges.
func TestAFullDiskFailsOnlyTheImport(t *testing.T) {
	data := t.TempDir()
	s := startServer(t, "-f 500", data)
	small := s.importSample("quickstart")
	require.Equal(t, "ready", small.State)
	assert.Contains(t, s.importSample("host-schedule-bound").Error, "Free some space")
	kind, body := uploadOf(make([]byte, 1<<20))
	assert.Contains(t, s.settle(s.call(http.MethodPost, "", kind, body)).Error, "Free some space")

	status, _ := s.call(http.MethodGet, "/"+small.ID+"/analysis", "", nil)
	assert.Equal(t, http.StatusOK, status)
	assert.Equal(t, 1, entries(data, "datasets"))
	assert.Eventually(t, func() bool { return entries(data, "stepscope-scratch") == 0 }, time.Minute, time.Millisecond)
}

func TestADroppedUploadASecondServerAndAnInterrupt(t *testing.T) {
	data := t.TempDir()
	s := startServer(t, "", data, quickstart)
	_, id, _ := strings.Cut(s.printed, "/datasets/")
	require.Equal(t, "ready", s.settle(http.StatusAccepted, answer{ID: id}).State)

	host := strings.TrimPrefix(s.site, "http://")
	connection, err := net.Dial("tcp", host)
	require.NoError(t, err)
	kind, body := uploadOf(make([]byte, 100_000))
	fmt.Fprintf(connection, "POST /api/datasets HTTP/1.1\r\nHost: %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s", host, kind, body.Len(), body.Bytes()[:50_000])
	require.Eventually(t, func() bool { return entries(data, "stepscope-scratch") == 1 }, time.Minute, time.Millisecond)

	var streams strings.Builder
	assert.Equal(t, exitUnusable, run(t.Context(), []string{"serve", "--addr=127.0.0.1:0", "--lang=en", "--data", data}, &streams, &streams))
	assert.Contains(t, streams.String(), "Another stepscope server")
	assert.Equal(t, 1, entries(data, "stepscope-scratch"), "the second server swept nothing")

	require.NoError(t, connection.Close())
	assert.Eventually(t, func() bool { return entries(data, "stepscope-scratch") == 0 }, time.Minute, time.Millisecond)
	require.NoError(t, s.Process.Signal(os.Interrupt))
	require.NoError(t, s.Wait())
	assert.Equal(t, 1, entries(data, "datasets"))
}

func TestLimitsHoldUnderAMemoryCap(t *testing.T) {
	if runtime.GOOS != "linux" || testing.Short() {
		t.Skip("the cap needs Linux, and a build without the race detector")
	}
	gzipped := func(content []byte) []byte {
		var out bytes.Buffer
		stream := gzip.NewWriter(&out)
		_, _ = stream.Write(content)
		stream.Close()
		return out.Bytes()
	}
	zipped := func(members int, size uint64) []byte {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		for i := range members {
			_, _ = archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i), UncompressedSize64: size})
		}
		archive.Close()
		return out.Bytes()
	}
	const event = `{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":1,"dur":1}`
	const start = `{"schemaVersion":1,"deviceProperties":[],"traceEvents":[` + event + ","
	encoder, _ := zstd.NewWriter(nil)
	repeated := func(opening, piece string, megabytes int) []byte {
		block := encoder.EncodeAll([]byte(strings.Repeat(piece, 1<<20/len(piece))), nil)
		return append(encoder.EncodeAll([]byte(opening), nil), bytes.Repeat(block, megabytes)...)
	}
	nested := []byte(start)
	for range 9 {
		nested = gzipped(nested)
	}
	for want, content := range map[string][]byte{
		"nested more than 8 deep": nested,
		"more than 200,000 files": zipped(200_001, 0),
		"limit of 2.0 TB":         zipped(1, 3e12),
		"more than 500 times":     repeated(start, event+","+strings.Repeat(" ", 100_000), 20_000),
		"64 MB":                   repeated(start+`{"name":"`, "a", 900),
	} {
		path := filepath.Join(t.TempDir(), "input")
		require.NoError(t, os.WriteFile(path, content, 0o600))
		output, _ := program(t, "-d 1000000", "analyze", path).CombinedOutput()
		assert.Contains(t, string(output), want)
	}
}
