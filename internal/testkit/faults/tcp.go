package faults

import (
	"io"
	"math/rand/v2"
	"net"
	"slices"
)

// TCPFaults lists the faults that a [TCPProxy] can deal.
var TCPFaults = []Fault{Reset, Stall, Truncate, Drip, Noise}

// TCPProxy stands before a server of any protocol. The plan's rate is the share of the server's packets that get a
// fault. Noise ends the connection after a few bytes of text, since a protocol such as Bolt has no checksum that could
// show them inside a value.
type TCPProxy struct {
	station
	plan     Plan
	upstream string
}

// NewTCPProxy starts a proxy for a host and port. It must be closed.
func NewTCPProxy(upstream string, plan Plan) (*TCPProxy, error) {
	p := &TCPProxy{plan: plan, upstream: upstream}
	if err := p.listen(); err != nil {
		return nil, err
	}
	go func() {
		for number := uint64(0); ; number++ {
			client, err := p.Accept()
			if err != nil {
				return
			}
			go p.relay(client.(*connection), rand.New(rand.NewPCG(plan.Seed, number)))
		}
	}()
	return p, nil
}

func (p *TCPProxy) relay(client *connection, random *rand.Rand) {
	defer client.Close()
	server, err := net.Dial("tcp", p.upstream)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client.TCPConn)
		_ = server.Close()
	}()
	for packet := make([]byte, 4096); ; {
		n, err := server.Read(packet)
		if err != nil {
			return
		}
		switch fault, due := p.plan.draw(random); {
		case !due || !p.deal(fault):
			_, _ = client.Write(packet[:n]) // If the client has left, the next read fails.
		case fault == Drip:
			drip(client, packet[:n])
		case fault == Noise:
			deliver(client, slices.Concat([]byte(errorText), packet[:n]), fault)
			return
		default:
			deliver(client, packet[:placeIn(random, n)], fault)
			return
		}
	}
}
