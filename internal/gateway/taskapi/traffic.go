package taskapi

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"inquest.dev/inquest/api/tasks"
)

// Traffic counts what passes through a listener. The zero value is ready for use.
type Traffic struct{ received, sent, open atomic.Int64 }

// Count gives the listener to serve on in place of this one.
func (t *Traffic) Count(listener net.Listener) net.Listener { return countedListener{listener, t} }

func (t *Traffic) read() *tasks.NetworkIO {
	if t == nil {
		return nil
	}
	return &tasks.NetworkIO{BytesReceived: t.received.Load(), BytesSent: t.sent.Load(), ActiveConnections: t.open.Load()}
}

type countedListener struct {
	net.Listener
	traffic *Traffic
}

func (l countedListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.traffic.open.Add(1)
	return &countedConn{Conn: connection, traffic: l.traffic}, nil
}

type countedConn struct {
	net.Conn
	traffic *Traffic
	closed  sync.Once
}

func (c *countedConn) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	c.traffic.received.Add(int64(n))
	return n, err
}

func (c *countedConn) Write(data []byte) (int, error) {
	n, err := c.Conn.Write(data)
	c.traffic.sent.Add(int64(n))
	return n, err
}

func (c *countedConn) Close() error {
	c.closed.Do(func() { c.traffic.open.Add(-1) })
	return c.Conn.Close()
}

// CloseWrite is how net/http gets a refusal to a caller that is still sending.
func (c *countedConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return errors.ErrUnsupported
}
