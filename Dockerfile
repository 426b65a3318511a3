ARG GO_IMAGE=docker.io/library/golang:1.26

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -o /out/miniwatch \
      -ldflags "-s -w -X github.com/miniwatch/miniwatch/internal/base/version.release=${VERSION}" ./cmd/miniwatch \
    && mkdir -p /out/state/data /out/state/tmp && chmod 0700 /out/state/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/miniwatch /miniwatch
COPY --from=build --chown=65532:65532 /out/state/ /
USER 65532:65532
ENV MINIWATCH_DATA_DIR=/data MINIWATCH_CONTAINER=true
WORKDIR /data
VOLUME /data
EXPOSE 8617
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s CMD ["/miniwatch", "health"]
ENTRYPOINT ["/miniwatch"]
CMD ["serve"]
