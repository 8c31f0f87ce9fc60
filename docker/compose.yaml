# docker compose -f docker/compose.yaml run --rm demo
services:
  demo:
    build: &build
      context: ..
      dockerfile: docker/Dockerfile
    image: tandem
    command: tandem demo --headless --out /data
    network_mode: none
    init: true
    shm_size: 256m
    volumes:
      - ../tandem-demo:/data

  # Drives a real robot, so it starts only by name: docker compose -f docker/compose.yaml run --rm base
  base:
    profiles: [robot]
    build: *build
    image: tandem
    command: tandem up base --preset ${TANDEM_PRESET:-base} --record /data
    network_mode: host
    ipc: host  # Fast DDS talks to nodes on the same computer through shared memory.
    init: true
    stop_grace_period: 15s
    environment:
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
    volumes:
      - ../attempts:/data
