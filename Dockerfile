ARG BASE=debian:12-slim

FROM $BASE AS build
COPY tools/setup tools/packages /source/tools/
RUN /source/tools/setup build && /source/tools/setup only wasm && /source/tools/setup commands npm
COPY . /source
# The wasm is what the viewer predicts with.
RUN /source/tools/npm-install tools/viewer build && /source/tools/build-client wasm \
    && /source/tools/build build --buildtype=release && strip /source/build/epicycle

FROM $BASE
COPY tools/setup tools/packages /tmp/tools/
RUN /tmp/tools/setup run && rm -rf /tmp/tools /var/lib/apt/lists/* \
    && useradd --no-create-home --uid 10001 epicycle && install -d -o epicycle /data
COPY --from=build /source/build/epicycle /usr/local/bin/
USER 10001
WORKDIR /data
VOLUME /data
# As variables rather than flags, so that `epicycle ctl` and the health check find the server by themselves.
ENV EPICYCLE_LISTEN=[::]:7777 EPICYCLE_DB=/data/world.db
EXPOSE 7777/tcp 7777/udp
HEALTHCHECK --interval=10s --timeout=8s CMD ["epicycle", "health"]
ENTRYPOINT ["epicycle"]
CMD ["serve"]
