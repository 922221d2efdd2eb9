package cli

// This file has the command serve.

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
	"github.com/kithdb/kithdb/query/web"
)

func (a *app) serve() *cobra.Command {
	c := command("serve STORE", "Serve the explorer and a read-only JSON API", `kithdb serve dblp.kith
KITHDB_TOKEN=secret kithdb serve dblp.kith --addr 0.0.0.0:8080`, 1, 1)
	c.Long = c.Short + ", until interrupted. It prints its URL, and api/openapi.json describes the API."
	addr := c.Flags().String("addr", "127.0.0.1:0", "the address to listen on; any but loopback needs a token")
	token := c.Flags().String("token", "", "what clients must give as a bearer token or password (default: $KITHDB_TOKEN, which other users cannot see)")
	return a.onStore(c, func(ctx context.Context, db *kithdb.DB, _ []string) error {
		if _, err := db.Fits(); err != nil {
			return err
		}
		server, err := web.Listen(*addr, cmp.Or(*token, os.Getenv("KITHDB_TOKEN")))
		if errors.Is(err, web.ErrNeedsToken) {
			return usagef("--addr %s: %v; set KITHDB_TOKEN, or give --token", *addr, err)
		}
		if err != nil {
			return err
		}
		if err := a.show(map[string]string{"url": server.URL()}, func() { a.printf("%s\n", server.URL()) }); err != nil {
			return err
		}
		if err := a.out.Flush(); err != nil {
			return err
		}
		return server.Serve(ctx, db)
	})
}
