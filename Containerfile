FROM debian:12-slim AS build
WORKDIR /source
COPY . .
RUN scripts/package && mkdir /unpacked && tar -xzf build/package/*.tar.gz -C /unpacked --strip-components=1

FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates tzdata && rm -rf /var/lib/apt/lists/* \
  && install -d -o 65532 -g 65532 /var/lib/evenkeel
COPY --from=build /unpacked /usr/local
ENV XDG_STATE_HOME=/var/lib
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/evenkeel"]
CMD ["run"]
