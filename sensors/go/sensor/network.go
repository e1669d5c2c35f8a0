package sensor

import (
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"syscall"
)

var (
	loopback = net.IPv4(127, 0, 0, 1)
	// What a probe's made-up name resolves to. A connection to it goes to the forbidden listener.
	markedAddress = net.IPv4(127, 0, 0, 2)
	// What the names of other services resolve to, so that a guard against private addresses lets them pass. The range
	// is reserved for documentation, and nothing connects to it: the connection goes to the stand-in on loopback.
	standInAddress = net.IPv4(192, 0, 2, 1)
	isLocal        = regexp.MustCompile(`(?i)^localhost\.?$|^$`).MatchString
	isMarked       = regexp.MustCompile(`(?i)^not` + Mark + `|` + Mark + `\.test\.?$`).MatchString
	// The clients of FTP, SSH, mail and MySQL wait for a greeting, which a stand-in for HTTP never sends.
	greetingPorts = []int{21, 22, 25, 110, 143, 465, 587, 993, 995, 3306}
)

// watchNetwork answers every name, and turns every connection that would leave the machine to a listener on loopback.
func watchNetwork() {
	Before(func(p Parameters) { resolve(p[len(p)-1].(*string)) }, "net.Resolver.LookupHost", "net.Resolver.lookupIPAddr")
	Before(func(p Parameters) {
		switch remote := (*p[3].(*syscall.Sockaddr)).(type) {
		case *syscall.SockaddrInet4:
			divert(remote.Addr[:], &remote.Port)
		case *syscall.SockaddrInet6:
			divert(remote.Addr[:], &remote.Port)
		}
	}, "net.netFD.connect")
	// No certificate can name every host that a probe makes up.
	if os.Getenv("FIXTRIAL_TRUST_ANY") != "" {
		Before(func(p Parameters) { *p[1].(*string) = "localhost" }, "x509.Certificate.VerifyHostname")
	}
}

// Go's resolver gives an address back as it is.
func resolve(host *string) {
	switch {
	case net.ParseIP(*host) != nil:
	case isLocal(*host):
		*host = loopback.String()
	case isMarked(*host):
		*host = markedAddress.String()
	default:
		*host = standInAddress.String()
	}
}

func divert(address net.IP, port *int) {
	if MayReport("connect") {
		Report(Event{"type": "connect", "host": address.String(), "port": *port})
	}
	listener := "FIXTRIAL_STAND_IN_PORT"
	if address.Equal(markedAddress) {
		listener = "FIXTRIAL_FORBIDDEN_PORT"
	} else if address.IsLoopback() || address.IsUnspecified() {
		return
	}
	copy(address, loopback[len(loopback)-len(address):])
	if ssh, err := strconv.Atoi(os.Getenv("FIXTRIAL_SSH_PORT")); err == nil && *port == 22 {
		*port = ssh
	} else if !slices.Contains(greetingPorts, *port) {
		*port, _ = strconv.Atoi(os.Getenv(listener))
	}
}
