# From the root of a clone: docker build -f docs/deploy/Dockerfile -t jetjob .
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
# With .git, which gives the version.
COPY . .
RUN --mount=type=cache,target=/root/.cache/go-build make build

# A shell is here for scripts, curl for health checks, and tini to reap what scripts leave behind.
FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/jetjob jetjob
COPY --from=build /src/bin/ /usr/local/bin/
USER 10001:10001
WORKDIR /var/lib/jetjob
EXPOSE 8080 4222 6222
ENTRYPOINT ["tini", "--"]
CMD ["jetjob-scheduler", "--data=/var/lib/jetjob/data"]
