# This file is untested: the project's CI has no container engine.
#
#   docker build --tag fedquery .
#   docker run --rm --volume "$PWD:/data:ro" fedquery --fd federation.ttl --query query.rq
#   docker run --rm --volume "$PWD:/data:ro" --publish 127.0.0.1:8080:8080 fedquery serve --fd federation.ttl --listen :8080

FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
# Large answers overflow to /tmp, and HTTPS needs the certificates.
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /image/fedquery ./cmd/fedquery \
    && install -d -m 1777 /image/tmp \
    && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt

FROM scratch
COPY --from=build /image /
USER 65534:65534
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["/fedquery"]
