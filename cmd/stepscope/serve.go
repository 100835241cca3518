package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"stepscope/analyzer/dataset"
	"stepscope/parser/profile"
	"stepscope/web"
)

const (
	// Bodies have no time limit, since an upload may take hours.
	headerTimeout   = 30 * time.Second
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 2 * time.Second
)

type serveCommand struct {
	Paths     []string `arg:"" optional:"" name:"path" help:"Folders, archives or files to import at the start, as one dataset."`
	Addr      string   `default:"127.0.0.1:8420" help:"Address to listen on. Any but loopback gets an access token."`
	Workspace string   `default:"." placeholder:"DIR" help:"The folder from which the browser may import paths (default: the current one)."`
	Data      string   `default:"${data}" placeholder:"DIR" help:"Where datasets are kept (default ${default})."`
	BasePath  string   `placeholder:"PATH" help:"The path under which a reverse proxy offers the server."`
	AllowHost []string `placeholder:"NAME" help:"A host name, other than loopback, that browsers may use."`
	analysisFlags
}

func (s *serveCommand) Run(ctx context.Context, c *console) error {
	request, err := s.request()
	if err != nil {
		return err
	}
	store, err := dataset.OpenStore(dataset.Config{Data: s.Data, Workspace: s.Workspace, MemoryBytes: request.MemoryBytes, Options: request.Options, Version: version})
	if err != nil {
		return err
	}
	defer store.Close()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Addr)
	if err != nil {
		return profile.Say("cli.cannot_listen", "address", s.Addr, "error", err)
	}
	defer listener.Close()

	page, id := "/", ""
	if len(s.Paths) > 0 {
		if id, err = store.ImportOnce(s.Paths...); err != nil {
			return err
		}
		page = "/datasets/" + id
	}
	token := web.TokenFor(listener.Addr().String())
	server := &http.Server{
		Handler:           web.New(web.Options{Store: store, Prefix: s.BasePath, Token: token, Hosts: s.AllowHost}),
		ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	fmt.Fprintln(c.stdout, s.address(listener.Addr(), page, token))
	fmt.Fprintln(c.stderr, c.locale.T("cli.serving", "workspace", store.Workspace(), "data", s.Data))
	if id != "" {
		c.followImport(ctx, store, id)
	}

	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// address is where a browser finds a page.
func (s *serveCommand) address(listening net.Addr, page, token string) string {
	address := url.URL{Scheme: "http", Host: listening.String(), Path: strings.TrimSuffix(path.Join("/", s.BasePath), "/") + page}
	if tcp, ok := listening.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		if name, err := os.Hostname(); err == nil {
			address.Host = net.JoinHostPort(name, strconv.Itoa(tcp.Port))
		}
	}
	if token != "" {
		address.RawQuery = url.Values{"token": {token}}.Encode()
	}
	return address.String()
}

// followImport shows in the terminal what the dataset's page shows in the browser.
func (c *console) followImport(ctx context.Context, store *dataset.Store, id string) {
	stop := c.showProgress(func() dataset.Progress {
		if info, _ := store.Get(id); info.Progress != nil {
			return *info.Progress
		}
		return dataset.Progress{Stage: dataset.StageSaving}
	})
	info, err := store.Wait(ctx, id)
	if stop(); err == nil {
		fmt.Fprintln(c.stderr, printable(c.locale.T("cli.imported", "name", info.Name)))
	} else if ctx.Err() == nil {
		c.complain(err)
	}
}
