# Needs POSTGRES_PASSWORD and REDIS_PASSWORD in .env; docs/deployment.md has the rest.
name: memory-admin

x-app: &app
  build: .
  image: memory-admin
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: ${DATABASE_URL:-postgres://memory_admin:${POSTGRES_PASSWORD:?set it in .env}@postgres/memory_admin}
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0
    MEMORY_ADMIN_PUBLIC_URL: ${MEMORY_ADMIN_PUBLIC_URL:-http://127.0.0.1:8000}
    MEMORY_ADMIN_METRICS_TOKEN: ${MEMORY_ADMIN_METRICS_TOKEN:-}
    MEMORY_ADMIN_LOG_LEVEL: info
  env_file:
    - {path: memory-admin.env, required: false}
  volumes: [data:/data, models:/models]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
    oracle: {condition: service_healthy, required: false}

services:
  web:
    <<: *app
    command: [web, --host, 0.0.0.0, --port, "8000", --processes, "2"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 120s

  worker:
    <<: *app
    command: [worker]
    healthcheck: &keeping-up
      test: [CMD, memory-admin, doctor, --only, worker]
      interval: 60s
      start_period: 120s

  scheduler:
    <<: *app
    command: [scheduler]
    healthcheck: *keeping-up

  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: memory_admin
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    shm_size: 1g
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, memory_admin]
      interval: 5s

  redis:
    image: redis:8
    restart: unless-stopped
    # It holds only wake-up calls and counters, so it needs no volume.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  oracle:
    image: gvenzl/oracle-free:23
    profiles: [oracle]
    restart: unless-stopped
    # Compose checks `:?` even outside the profile. The image itself refuses to start without these.
    environment:
      ORACLE_PASSWORD: ${ORACLE_PASSWORD:-}
      APP_USER: memory_admin
      APP_USER_PASSWORD: ${ORACLE_APP_PASSWORD:-}
    volumes: [oracle:/opt/oracle/oradata, ./deploy/oracle-init:/container-entrypoint-initdb.d:ro]
    healthcheck:
      test: [CMD, healthcheck.sh]
      interval: 10s
      retries: 30
      start_period: 60s

volumes:
  data:
  models:
  postgres:
  oracle:
