# One world on three nodes. Set EPICYCLE_SECRET and PGPASSWORD, each by `openssl rand -hex 32`, and keep them. Then:
# docker compose -f tools/deploy/cluster-compose.yaml up --build
# HOST is the name by which players reach this machine.
x-cluster: &cluster
  EPICYCLE_CLUSTER: postgresql://epicycle@directory/epicycle
  EPICYCLE_SECRET: ${EPICYCLE_SECRET:?}
  PGPASSWORD: ${PGPASSWORD:?}

x-node: &node
  build: ../..
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 60s
  depends_on:
    directory: {condition: service_healthy}

services:
  directory:
    image: postgres:15
    environment:
      POSTGRES_USER: epicycle
      POSTGRES_PASSWORD: ${PGPASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 2s
    restart: unless-stopped
    volumes: ["directory:/var/lib/postgresql/data"]
  earth:
    <<: *node
    environment:
      <<: *cluster
      EPICYCLE_NODE: earth
      EPICYCLE_ADVERTISE: ${HOST:-127.0.0.1}:7777
      EPICYCLE_ADVERTISE_PORT: 7777
    ports: ["7777:7777/tcp", "7777:7777/udp"]
    volumes: ["earth:/data"]
  moon:
    <<: *node
    environment:
      <<: *cluster
      EPICYCLE_NODE: moon
      EPICYCLE_REGIONS: Moon
      EPICYCLE_ADVERTISE: ${HOST:-127.0.0.1}:7778
      EPICYCLE_ADVERTISE_PORT: 7778
    ports: ["7778:7777/tcp", "7778:7777/udp"]
    volumes: ["moon:/data"]
  mars:
    <<: *node
    environment:
      <<: *cluster
      EPICYCLE_NODE: mars
      EPICYCLE_REGIONS: Mars
      EPICYCLE_ADVERTISE: ${HOST:-127.0.0.1}:7779
      EPICYCLE_ADVERTISE_PORT: 7779
    ports: ["7779:7777/tcp", "7779:7777/udp"]
    volumes: ["mars:/data"]

volumes:
  directory:
  earth:
  moon:
  mars:
