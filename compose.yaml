# The whole system on one host. Run deploy/new-env.sh first: no secret has a default.
name: bi-comercial

x-bucket: &bucket
  GARAGE_BUCKET: ${GARAGE_BUCKET:-vantroba}
  GARAGE_ACCESS_KEY: ${GARAGE_ACCESS_KEY:?run deploy/new-env.sh}
  GARAGE_SECRET_KEY: ${GARAGE_SECRET_KEY:?run deploy/new-env.sh}

x-role: &role
  DATASOURCES_DEFAULT_USERNAME: bi_comercial
  DATASOURCES_DEFAULT_PASSWORD: ${DATASOURCES_DEFAULT_PASSWORD:?run deploy/new-env.sh}

x-app: &app
  build:
    dockerfile: Containerfile
  env_file: .env # Any other setting goes there.
  environment:
    <<: [*role, *bucket]
    BI_COMERCIAL_XLS_API_TOKEN: ${BI_COMERCIAL_XLS_API_TOKEN:?run deploy/new-env.sh}
    DATASOURCES_DEFAULT_URL: postgresql://postgres/bi_comercial
    REDIS_URL: redis://:${REDIS_PASSWORD:?run deploy/new-env.sh}@redis:6379
    GARAGE_ENDPOINT: http://garage:3900
    GARAGE_RPC_SECRET: "" # The service has no business administering Garage,
    POSTGRES_PASSWORD: "" # or PostgreSQL.
    FORWARDED_ALLOW_IPS: "*" # Only the gateway reaches the port, and it names the client for the access log.
    HOST: 0.0.0.0
    PORT: "8080"
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }
    garage-setup: { condition: service_completed_successfully }
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 40s
  restart: unless-stopped

services:
  api:
    <<: *app
    command: [serve]
    ports: ["127.0.0.1:${PORT:-8080}:8080"] # For the HTTPS gateway on this host.

  worker:
    <<: *app
    command: [worker]
    healthcheck: { disable: true }
    deploy: { replicas: 2 }

  postgres:
    image: docker.io/library/postgres:18
    command:
      - --wal_level=logical
      - --max_slot_wal_keep_size=20GB
      - --max_connections=200
      - --shared_buffers=512MB
      - --work_mem=64MB
      - --temp_buffers=128MB
      - --max_wal_size=4GB
      - --random_page_cost=1.1
      - --jit=off
    environment:
      <<: *role
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/new-env.sh}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale-provider=builtin --builtin-locale=C.UTF-8
    volumes:
      - ./deploy/postgres-setup.sql:/docker-entrypoint-initdb.d/setup.sql:ro
      - postgres:/var/lib/postgresql
    shm_size: 1g
    healthcheck:
      # Over TCP, because the server that runs during first-time set-up listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=bi_comercial]
      interval: 5s
      start_period: 2m
    stop_grace_period: 1m
    restart: unless-stopped

  redis:
    image: docker.io/library/redis:8
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?run deploy/new-env.sh}"]
    restart: unless-stopped

  garage:
    image: docker.io/dxflrs/garage:v2.2.0
    environment: &rpc
      GARAGE_RPC_SECRET: ${GARAGE_RPC_SECRET:?run deploy/new-env.sh}
    volumes: &garage-files
      - ./deploy/garage.toml:/etc/garage.toml:ro
      - garage:/var/lib/garage
    healthcheck:
      test: [CMD, /garage, status]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  garage-setup:
    build:
      context: deploy
      # Garage's own image has no shell.
      dockerfile_inline: |
        FROM docker.io/library/busybox:1.37
        COPY --from=docker.io/dxflrs/garage:v2.2.0 /garage /bin/garage
        COPY garage-setup.sh /
        CMD ["sh", "/garage-setup.sh"]
    environment:
      <<: [*rpc, *bucket]
    volumes: *garage-files
    network_mode: service:garage
    depends_on:
      garage: { condition: service_healthy }

volumes:
  postgres:
  garage:
