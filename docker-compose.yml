# `docker compose up` runs one experiment into ./results, and returns.
# Settings come from the environment or from .env: CURVE=P-384 docker compose up
#
#   client --front-- link --back-- server        then: analysis
#
# The client is on the back network too, for the server's agent and for the `ideal` link.

x-service: &service
  build: .
  pull_policy: build # so that changed code is used without --build

x-settings: &settings
  EXPERIMENT: ${EXPERIMENT:-}
  CURVE: ${CURVE:-}
  SUITE: ${SUITE:-}
  ENGINE: ${ENGINE:-}
  ARM: ${ARM:-}
  ENDPOINT: ${ENDPOINT:-}
  MEDIA: ${MEDIA:-}
  CODEC: ${CODEC:-}
  PTIME: ${PTIME:-}
  VIDEO_CODEC: ${VIDEO_CODEC:-}
  VIDEO_BITRATE: ${VIDEO_BITRATE:-}
  KEYFRAME_INTERVAL: ${KEYFRAME_INTERVAL:-}
  REPAIR: ${REPAIR:-}
  LINK: ${LINK:-}
  SHAPER: ${SHAPER:-}
  TAMPER: ${TAMPER:-}
  TWO_WAY: ${TWO_WAY:-}
  PARTIES: ${PARTIES:-}
  SETUP_ONLY: ${SETUP_ONLY:-}
  CLIENT_SLOWDOWN: ${CLIENT_SLOWDOWN:-}
  SERVER_SLOWDOWN: ${SERVER_SLOWDOWN:-}
  SWEEP: ${SWEEP:-}
  BUDGET: # passed on only if it is set, so that an empty one can be refused
  DURATION: ${DURATION:-}
  REPEATS: ${REPEATS:-}
  TIME_LIMIT: ${TIME_LIMIT:-}
  SEED: ${SEED:-}
  MTU: ${MTU:-}
  PCAP: ${PCAP:-}
  ALLOW_WEAK: ${ALLOW_WEAK:-}
  WARMUP: ${WARMUP:-}
  AWAKE: ${AWAKE:-}
  TOGETHER: ${TOGETHER:-}
  RERUN: ${RERUN:-}
  PLOTS: ${PLOTS:-}
  WATCH: ${WATCH:-}
  WATCH_PORT: ${WATCH_PORT:-}
  CONTROL: ${CONTROL:-}
  MARGIN: ${MARGIN:-}
  PLAYOUT: ${PLAYOUT:-}
  SCORE: ${SCORE:-}
  SHARD: ${SHARD:-}
  KEYLOG: ${KEYLOG:-}
  PRECOMPUTE: ${PRECOMPUTE:-}
  OUT: ${OUT:-}
  RESUME: ${RESUME:-}
  SERVER: ${SERVER:-}
  KEY_FILE: ${KEY_FILE:-}
  CALL_KEY: ${CALL_KEY:-}

x-volumes:
  - &project .:/project # the whole folder, as Docker would make a missing ./results as root
  - &files ${FILES:-./media-samples}:/files:ro # a folder of your own, from elsewhere
  - &shared shared:/run/curvecall

services:
  server:
    <<: *service
    command: [service, server]
    networks: [back]
    volumes: [*shared]

  link:
    <<: *service
    command: [service, link]
    cap_add: [NET_ADMIN]
    sysctls: { net.ipv4.ip_forward: 1 }
    networks:
      front: { aliases: [link-front] }
      back: {}
    volumes: [*shared]

  client:
    <<: *service
    command: [service, client]
    environment: *settings
    networks: [front, back]
    volumes: [*project, *files, *shared]
    # The live page. Docker picks a free port, unless WATCH and WATCH_PORT are both set.
    ports: ["127.0.0.1:${WATCH:+${WATCH_PORT:-}}:7358"]
    depends_on: [server, link]

  analysis:
    <<: *service
    command: [service, analysis]
    network_mode: none
    volumes: [*project, *shared]
    depends_on:
      client: { condition: service_completed_successfully }

  # Any other command: docker compose run --rm curvecall ARGS
  curvecall:
    <<: *service
    profiles: [command]
    environment: *settings
    networks: [front]
    volumes: [*project, *files]

  # The same, with the rights that an arm's own commands need for their namespaces.
  commands:
    <<: *service
    profiles: [command]
    environment: *settings
    network_mode: none
    volumes: [*project, *files]
    devices: [/dev/net/tun]
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

  # The same, in a larger image that has Chromium.
  browser:
    <<: *service
    build: { context: ., args: { WITH_BROWSER: "true" } }
    profiles: [browser]
    init: true # to reap the processes that Chromium leaves
    environment:
      <<: *settings
      ENDPOINT: ${ENDPOINT:-browser}
    network_mode: none
    volumes: [*project, *files]

networks:
  front: { driver_opts: { com.docker.network.driver.mtu: 65535 } }
  back: { driver_opts: { com.docker.network.driver.mtu: 65535 } }

volumes:
  shared: {}
