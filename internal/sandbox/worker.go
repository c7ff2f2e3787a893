package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
)

const (
	devNull      = "/dev/null"
	maxHeapBytes = 128 << 20
	// notFound is a shell's status for a command that does not exist.
	notFound = 127
)

// Work runs the one command that is on the standard input, and ends the process.
func Work() {
	verdicts := make(chan verdict, 2)
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt) //nolint:govet // The process ends here.
	var j job
	if err := errors.Join(json.NewDecoder(os.Stdin).Decode(&j), adoptOrphans()); err != nil {
		verdicts <- verdict{Error: err.Error()}
	} else {
		go func() { verdicts <- interpret(ctx, j) }()
		go func() { verdicts <- verdict{Error: "stopped: " + watch(ctx, j.Timeout)} }()
	}
	v := <-verdicts
	endDescendants()
	_ = json.NewEncoder(os.Stderr).Encode(v) // With no verdict the server says that the command was ended.
	os.Exit(0)
}

// watch returns when the command has had its time or its memory. The interpreter has no limit on either.
func watch(ctx context.Context, timeout time.Duration) string {
	debug.SetMemoryLimit(maxHeapBytes / 2)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if metrics.Read(heap); heap[0].Value.Uint64() > maxHeapBytes {
			return fmt.Sprintf("a command may use %d MiB of memory", maxHeapBytes>>20)
		}
	}
	return fmt.Sprintf("a command may take %s", timeout)
}

func interpret(ctx context.Context, j job) verdict {
	err := runShell(ctx, j)
	if status, exited := errors.AsType[interp.ExitStatus](err); exited || err == nil {
		return verdict{Status: uint8(status)}
	}
	refused, _ := errors.AsType[*refusal](err)
	return verdict{Refusal: refused, Error: err.Error()}
}

func runShell(ctx context.Context, j job) error {
	rules := policyOf(j)
	program, err := rules.parse(j.Command)
	if err != nil {
		return err
	}
	f, err := openFolder(j)
	if err != nil {
		return err
	}
	defer f.close()
	runner, err := interp.New(
		// The interpreter opens its own pipes under TMPDIR without asking the handler, so that must be no folder.
		interp.Env(expand.ListEnviron(slices.Concat(j.Environment, []string{"HOME=" + f.dir, "TMPDIR=" + devNull})...)),
		interp.Dir(f.start), interp.StdIO(nil, os.Stdout, os.Stdout),
		interp.CallHandler(func(_ context.Context, words []string) ([]string, error) {
			if j.PlanMode {
				return words, cmp.Or(rules.check(words), planning.check(words))
			}
			return words, rules.check(words)
		}),
		interp.OpenHandler(func(ctx context.Context, name string, flag int, _ os.FileMode) (io.ReadWriteCloser, error) {
			if name == devNull {
				return os.OpenFile(os.DevNull, os.O_RDWR, 0)
			}
			return f.open(interp.HandlerCtx(ctx).Dir, name, flag)
		}),
		interp.StatHandler(func(_ context.Context, name string, _ bool) (fs.FileInfo, error) { return f.stat(f.dir, name) }),
		interp.ReadDirHandler2(func(_ context.Context, name string) ([]fs.DirEntry, error) { return f.readDir(f.dir, name) }),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc {
			return func(ctx context.Context, words []string) error { return execute(ctx, j, f, words) }
		}),
	)
	if err != nil {
		return err
	}
	return runner.Run(ctx, program)
}

// execute prefers a built-in tool, which cannot leave the folder, to a program of the same name.
func execute(ctx context.Context, j job, f *folder, words []string) error {
	shell := interp.HandlerCtx(ctx)
	if tool := builtins()[words[0]]; tool != nil {
		return runBuiltin(tool, f, shell, words)
	}
	// A program would not keep to allowedPaths.
	if !j.Safety.OutsidePrograms || len(j.AllowedPaths) > 0 {
		_, _ = fmt.Fprintf(shell.Stderr, "%s: not found. The commands are: %s\n", words[0], strings.Join(builtinNames(), " "))
		return interp.ExitStatus(notFound)
	}
	program := exec.CommandContext(ctx, words[0], words[1:]...)
	program.Dir, program.Stdin, program.Stdout, program.Stderr = shell.Dir, shell.Stdin, shell.Stdout, shell.Stderr
	// The shell's variables stay out: one such as GIT_PAGER would turn an allowed program into any other.
	program.Env = slices.Concat(j.Environment, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.dir, "TMPDIR=" + f.dir})
	err := program.Run()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		return interp.ExitStatus(exit.ExitCode())
	} else if err != nil {
		_, _ = fmt.Fprintln(shell.Stderr, err)
		return interp.ExitStatus(notFound)
	}
	return nil
}
