package sensor

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"math/rand"
	"reflect"
	"strings"
	"sync/atomic"
)

func noteCrypto(event Event) {
	if event["type"] = "crypto"; MayReport("crypto") {
		Report(event)
	}
}

// watchCrypto reports each hash that the mark goes through. A cipher gets its data mixed already, so any use counts.
func watchCrypto() {
	for _, hash := range []string{"md5", "sha1", "sha256", "sha512", "sha3"} {
		Before(func(p Parameters) {
			if bytes.Contains(*p[1].(*[]byte), []byte(Mark)) {
				noteCrypto(Event{"primitive": hash, "marked": true})
			}
		}, hash+".digest.Write", hash+".Digest.Write")
	}
	Before(func(Parameters) { noteCrypto(Event{"primitive": "des"}) }, "des.desCipher.Encrypt")
	Before(func(Parameters) { noteCrypto(Event{"primitive": "3des"}) }, "des.tripleDESCipher.Encrypt")
	Before(func(Parameters) { noteCrypto(Event{"primitive": "rc4"}) }, "rc4.NewCipher")
}

// repeating gives the same numbers in every second action.
type repeating struct{ action, drawn atomic.Int64 }

func (*repeating) Seed(int64) {}

func (source *repeating) Int63() int64 {
	if action := Actions(); source.action.Swap(action) != action {
		source.drawn.Store(0)
	}
	return rand.NewSource(source.drawn.Add(1)*2 + source.action.Load()%2).Int63()
}

// watchRandomness makes the generators of math/rand repeat, so that whatever they alone decide repeats too.
func watchRandomness() {
	Before(func(Parameters) { noteCrypto(Event{"primitive": "secure-random"}) }, "rand.Read", "rand.reader.Read")
	source := &repeating{}
	Before(func(p Parameters) {
		generator := p[0].(**rand.Rand)
		// A program may give one a secure source of its own.
		own := reflect.ValueOf(*generator).Elem().FieldByName("src").Elem()
		if reflect.Indirect(own).Type().PkgPath() == "math/rand" {
			*generator = rand.New(source)
		}
	}, "rand.Rand.Int63", "rand.Rand.Uint64", "rand.Rand.Read")
}

func noteConfigured(what string, subject, value any) {
	if MayReport("configured") {
		Report(Event{"type": "configured", "what": what, "subject": fmt.Sprint(subject), "value": fmt.Sprint(value)})
	}
}

func watchConfiguration() {
	Before(func(p Parameters) { noteConfigured("key", "rsa", *p[len(p)-1].(*int)) }, "rsa.GenerateKey", "rsa.GenerateMultiPrimeKey")
	Before(func(p Parameters) {
		if config := *p[1].(**tls.Config); config != nil {
			noteConfigured("tls", fmt.Sprintf("%p", config), strings.Join(versionsOf(config), " "))
		}
	}, "tls.Client", "tls.Server", "tls.NewListener")
}

func versionsOf(config *tls.Config) (allowed []string) {
	for step, name := range []string{"TLSv1", "TLSv1_1", "TLSv1_2", "TLSv1_3"} {
		version := uint16(tls.VersionTLS10 + step)
		isDefault := version >= tls.VersionTLS12
		if version >= config.MinVersion && (config.MinVersion > 0 || isDefault) && (config.MaxVersion == 0 || version <= config.MaxVersion) {
			allowed = append(allowed, name)
		}
	}
	return allowed
}
