// Command workload is the lab's application: a small shop service that its settings can really break.
//
//	PORT           where it serves HTTP (8080)
//	CART_SHARDS    how many shards hold its carts (4); with 0 it crashes as it starts
//	CACHE_MIB      how much memory it fills before it serves (0)
//	READY_SECONDS  how long /ready passes before it turns to 503, without a word (for ever)
//	DATABASE_URL   never dialled, but carelessly logged in a crash, password and all
package main

import (
	"bytes"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"
)

const openCarts = 64

var cache [][]byte

func main() {
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	slog.Info("starting")
	perShard := spreadCarts(setting("CART_SHARDS", 4))
	fillCache(setting("CACHE_MIB", 0))
	serve(setting("PORT", 8080), perShard)
}

func setting(name string, fallback int) int {
	text, set := os.LookupEnv(name)
	if !set {
		return fallback
	}
	value, err := strconv.Atoi(text)
	if err != nil {
		fatal("invalid setting", "name", name, "error", err)
	}
	return value
}

func fatal(message string, fields ...any) {
	slog.Error(message, fields...)
	os.Exit(1)
}

func spreadCarts(shards int) int {
	defer func() {
		if cause := recover(); cause != nil {
			fatal(fmt.Sprintf("cannot spread carts over %d shards", shards), "error", cause, "store", os.Getenv("DATABASE_URL"))
		}
	}()
	return openCarts / shards
}

// fillCache writes to every page, since the kernel counts only memory that is used.
func fillCache(mebibytes int) {
	if mebibytes > 0 {
		slog.Info("filling the cache", "mebibytes", mebibytes)
	}
	for range mebibytes {
		cache = append(cache, bytes.Repeat([]byte{1}, 1<<20))
	}
}

func serve(port, perShard int) {
	started, readyFor := time.Now(), time.Duration(setting("READY_SECONDS", 0))*time.Second
	http.HandleFunc("GET /ready", func(w http.ResponseWriter, _ *http.Request) {
		if readyFor > 0 && time.Since(started) > readyFor {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	http.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "%d carts a shard\n", perShard)
	})
	listener, err := net.Listen("tcp", ":"+strconv.Itoa(port))
	if err != nil {
		fatal("cannot listen", "error", err)
	}
	slog.Info("serving", "port", port)
	fatal("stopped serving", "error", http.Serve(listener, nil))
}
