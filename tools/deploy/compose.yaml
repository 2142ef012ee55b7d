# One persistent world: docker compose -f tools/deploy/compose.yaml up --build
services:
  world:
    build: ../..
    image: epicycle
    ports:
      - "7777:7777/tcp"
      - "7777:7777/udp"
    volumes:
      - save:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    restart: unless-stopped
    stop_grace_period: 60s

volumes:
  save:
