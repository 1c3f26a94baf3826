#!/bin/sh
# Writes ./secrets: a cluster secret, a private authority, and a certificate for localhost and the given names.
set -eu

names=DNS:localhost,IP:127.0.0.1
for name; do names=$names,DNS:$name; done

mkdir -m 700 secrets
cd secrets
openssl rand -base64 32 > cluster.secret
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 -subj '/CN=jetjob authority' \
	-addext keyUsage=critical,keyCertSign -keyout ca.key -out ca.crt
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 -subj /CN=jetjob -CA ca.crt -CAkey ca.key \
	-addext "subjectAltName=$names" -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth \
	-keyout tls.key -out tls.crt
: > worker.token

# Compose mounts each file as it is, for the container's user to read. The folder keeps the host's users out.
chmod 644 cluster.secret ca.crt tls.crt tls.key worker.token
