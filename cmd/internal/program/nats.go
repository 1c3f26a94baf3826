package program

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/nats-io/nats.go"
)

// NATSFlags is embedded in the grammar of a command that connects to NATS.
type NATSFlags struct {
	NATSCA           string `name:"nats-ca" group:"NATS credentials" type:"existingfile" placeholder:"FILE" help:"The authority that signed the certificate of NATS. With it, TLS is required."`
	NATSCert         string `name:"nats-cert" group:"NATS credentials" type:"existingfile" placeholder:"FILE" help:"A client certificate, for an existing NATS."`
	NATSKey          string `name:"nats-key" group:"NATS credentials" type:"existingfile" placeholder:"FILE" help:"Its private key."`
	NATSCreds        string `name:"nats-creds" group:"NATS credentials" type:"existingfile" placeholder:"FILE" help:"A credentials file, for an existing NATS."`
	NATSNkey         string `name:"nats-nkey" group:"NATS credentials" type:"existingfile" placeholder:"FILE" help:"An nkey seed, for an existing NATS."`
	NATSUser         string `name:"nats-user" group:"NATS credentials" placeholder:"NAME" help:"A user of an existing NATS."`
	NATSPasswordFile string `name:"nats-password-file" group:"NATS credentials" placeholder:"FILE" help:"A file with the user's password, in place of JETJOB_NATS_PASSWORD."`
	NATSTokenFile    string `name:"nats-token-file" group:"NATS credentials" placeholder:"FILE" help:"A file with the token of an existing NATS, in place of JETJOB_NATS_TOKEN."`
}

// NATSOptions checks the flags, and the addresses that they are for.
func (f *NATSFlags) NATSOptions(urls string) (options []nats.Option, err error) {
	password, passwordErr := Password("--nats-password-file", f.NATSPasswordFile, "JETJOB_NATS_PASSWORD")
	token, tokenErr := Secret("--nats-token-file", f.NATSTokenFile, "JETJOB_NATS_TOKEN")
	switch err := errors.Join(passwordErr, tokenErr, checkNATSURLs(urls)); {
	case err != nil:
		return nil, err
	case (f.NATSCert == "") != (f.NATSKey == ""):
		return nil, errors.New("pass --nats-cert and --nats-key together")
	case (f.NATSUser == "") != (password == ""):
		return nil, errors.New("--nats-user goes with a password, from --nats-password-file or JETJOB_NATS_PASSWORD")
	case f.NATSCreds != "" && f.NATSNkey != "":
		return nil, errors.New("pass either --nats-creds or --nats-nkey")
	}
	if f.NATSNkey != "" {
		nkey, err := nats.NkeyOptionFromSeed(f.NATSNkey)
		if err != nil {
			return nil, fmt.Errorf("--nats-nkey: %w", err)
		}
		options = append(options, nkey)
	}
	given := func(value string, option nats.Option) {
		if value != "" {
			options = append(options, option)
		}
	}
	given(f.NATSCA, nats.RootCAs(f.NATSCA))
	given(f.NATSCert, nats.ClientCert(f.NATSCert, f.NATSKey))
	given(f.NATSCreds, nats.UserCredentials(f.NATSCreds))
	given(f.NATSUser, nats.UserInfo(f.NATSUser, password))
	given(token, nats.Token(token))
	return options, nil
}

// checkNATSURLs never repeats an address, which may hold a password.
func checkNATSURLs(urls string) error {
	if strings.Contains(urls, "@") && OnCommandLine(urls) {
		return errors.New("other users can read a command line: take the credential out of --nats-url, and use --nats-user or --nats-token-file")
	}
	for address := range strings.SplitSeq(urls, ",") {
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		if _, err := url.Parse(address); err != nil {
			return errors.New("the NATS address is not valid: write nats://HOST:PORT, with commas between several")
		}
	}
	return nil
}
