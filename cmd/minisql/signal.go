package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// grace is how long cancelled work may take to stop. It passes when, say, a pager holds a full pipe.
const grace = 2 * time.Second

// signalError is the end of a run that a signal stopped.
type signalError struct{ signal syscall.Signal }

func (e signalError) Error() string {
	if e.signal == syscall.SIGINT {
		return "interrupted"
	}
	return e.signal.String()
}

// exitCode follows the shells: 130 for SIGINT, 143 for SIGTERM.
func (e signalError) exitCode() int { return 128 + int(e.signal) }

// untilSignal runs work, and cancels it at the first of the signals. A second one ends the process at once.
func untilSignal(work func(context.Context) error, signals ...os.Signal) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	received := make(chan os.Signal, 2)
	signal.Notify(received, signals...)
	go func() {
		stopped := signalError{(<-received).(syscall.Signal)}
		cancel(stopped)
		select {
		case <-received:
		case <-time.After(grace):
		}
		os.Exit(stopped.exitCode())
	}()
	err := work(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
