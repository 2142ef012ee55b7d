ARG BASE=debian:12-slim

FROM $BASE AS build
COPY tools/setup tools/packages /source/tools/
RUN /source/tools/setup build
COPY . /source
RUN /source/tools/build build --buildtype=release && strip /source/build/epicycle

FROM $BASE
COPY tools/setup tools/packages /tmp/tools/
RUN /tmp/tools/setup run && rm -rf /tmp/tools /var/lib/apt/lists/* \
    && useradd --no-create-home --uid 10001 epicycle && install -d -o epicycle /data
COPY --from=build /source/build/epicycle /usr/local/bin/
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 7777/tcp 7777/udp
ENTRYPOINT ["epicycle"]
CMD ["serve", "--listen", "0.0.0.0:7777"]
