# INBOX=/srv/logs LAKE=/srv/lake SECRET=name:password docker compose -f infra/compose.yaml up --detach
#
# --profile gpu adds workers on an NVIDIA card, which take all training. They do analysis on the
# processor like the others, unless DEVICE=cuda sends all of it to them and their card.
#
# WORKERS (2) is the number of workers, and WORKER_MEMORY (3GiB) and GPU_WORKER_MEMORY (6GiB) limit each.
# CRON, TIMEZONE, NOTIFY and NOTIFY_SEVERITY are the settings of those names, and OWNER is the uid:gid.
#
# With LAKE_URL=s3://bucket/prefix the lake is there, and LAKE holds only Prefect's database.
name: flightlake

# No service names its image, since two builds of one tag can collide. They share their layers.
x-flightlake: &flightlake
  build:
    context: ..
    dockerfile: infra/Dockerfile
  user: ${OWNER:-1000:1000}
  init: true
  restart: unless-stopped

x-environment: &environment
  PREFECT_API_URL: http://prefect:4200/api
  PREFECT_API_AUTH_STRING: &secret ${SECRET:?set SECRET to name:password, for Prefect's pages}
  PREFECT_UI_URL: http://127.0.0.1:4200
  # Dask's default has malloc hand every array back to the system, at great cost.
  MALLOC_TRIM_THRESHOLD_: "268435456"
  # Those of these that are set are passed on.
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
  AWS_REGION:
  AWS_DEFAULT_REGION:
  AWS_ENDPOINT_URL:
  AWS_ENDPOINT_URL_S3:
  FLIGHTLAKE_LAKE: ${LAKE_URL:-/lake}

x-volumes: &volumes
  - ${INBOX:?set INBOX to the folder of recordings}:/inbox:ro
  - ${LAKE:?set LAKE to a folder for the lake}:/lake

services:
  prefect:
    <<: *flightlake
    command: prefect server start --host 0.0.0.0
    environment:
      PREFECT_HOME: /lake/_prefect
      PREFECT_SERVER_API_AUTH_STRING: *secret
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /tmp/ui
      PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT: "false"
      PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
    volumes: *volumes
    ports: ["127.0.0.1:4200:4200"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health')"]
      interval: 10s
      start_period: 2m

  # Whoever reaches a Dask scheduler can run code on its workers, so its port is not published.
  scheduler:
    <<: *flightlake
    command: dask scheduler --port 8786 --no-dashboard --dashboard-address 127.0.0.1:8787

  # The limit is for each worker. Dask's own, the machine's memory over its cores, can be less than
  # the 2 GB that a worker needs for a long flight.
  worker:
    <<: *flightlake
    command: >-
      dask worker tcp://scheduler:8786 --nworkers ${WORKERS:-2} --nthreads 1 --no-dashboard
      --memory-limit ${WORKER_MEMORY:-3GiB}
    environment: *environment
    volumes: *volumes
    depends_on: [scheduler]

  gpu-worker:
    <<: *flightlake
    profiles: [gpu]
    build:
      context: ..
      dockerfile: infra/Dockerfile
      args:
        TORCH_INDEX: https://pypi.org/simple
    command: >-
      dask worker tcp://scheduler:8786 --nworkers ${WORKERS:-2} --nthreads 1 --no-dashboard
      --memory-limit ${GPU_WORKER_MEMORY:-6GiB} --resources GPU=1
    environment: *environment
    volumes: *volumes
    depends_on: [scheduler]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

  schedule:
    <<: *flightlake
    command: flightlake schedule /inbox
    environment:
      <<: *environment
      FLIGHTLAKE_SCHEDULER: tcp://scheduler:8786
      FLIGHTLAKE_DEVICE: ${DEVICE:-}
      FLIGHTLAKE_CRON: ${CRON:-0 2 * * *}
      FLIGHTLAKE_TIMEZONE: ${TIMEZONE:-UTC}
      FLIGHTLAKE_NOTIFY: ${NOTIFY:-}
      FLIGHTLAKE_NOTIFY_SEVERITY: ${NOTIFY_SEVERITY:-}
    volumes: *volumes
    depends_on:
      prefect: { condition: service_healthy }
      worker: { condition: service_started }
