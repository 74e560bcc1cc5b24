# See docs/how-to/run-a-server.md. It needs two passwords of your own, in the environment or in .env.
name: pincite

x-pincite: &pincite
  build: .
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 1gb
    # Keepalives end the transactions of a server that has vanished, and so free its locks.
    command: [postgres, -c, shared_buffers=512MB, -c, tcp_keepalives_idle=10, -c, tcp_keepalives_interval=5]
    environment:
      POSTGRES_DB: pincite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database's superuser}
      PINCITE_APP_PASSWORD: ${PINCITE_APP_PASSWORD:?choose a password for the server's login}
    volumes:
      - postgres:/var/lib/postgresql
      - ./docker/login.sql:/docker-entrypoint-initdb.d/login.sql:ro
    healthcheck:
      # Over TCP, which is closed while the image first sets the database up.
      test: [CMD, pg_isready, --quiet, --host, 127.0.0.1]
      interval: 2s
      retries: 60

  migrate:
    <<: *pincite
    command: [db, upgrade]
    environment:
      PINCITE_DATABASE_URL: postgresql://postgres@postgres/pincite
      # Not in the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database's superuser}
    healthcheck:
      disable: true
    depends_on:
      postgres:
        condition: service_healthy

  server:
    <<: *pincite
    restart: unless-stopped
    stop_grace_period: 70s
    ports:
      - 127.0.0.1:${PINCITE_PORT:-8000}:8000
    environment:
      PINCITE_DATABASE_URL: postgresql://pincite_app@postgres/pincite
      PGPASSWORD: ${PINCITE_APP_PASSWORD:?choose a password for the server's login}
      PINCITE_BASE_URL: ${PINCITE_BASE_URL:-http://127.0.0.1:${PINCITE_PORT:-8000}}
      PINCITE_EMBEDDER: ${PINCITE_EMBEDDER:-}
      PINCITE_WEBHOOK_HOSTS: ${PINCITE_WEBHOOK_HOSTS:-}
      PINCITE_OIDC_ISSUER: ${PINCITE_OIDC_ISSUER:-}
      PINCITE_OIDC_CLIENT_ID: ${PINCITE_OIDC_CLIENT_ID:-}
      PINCITE_OIDC_CLIENT_SECRET: ${PINCITE_OIDC_CLIENT_SECRET:-}
      PINCITE_OIDC_ROLES: ${PINCITE_OIDC_ROLES:-}
    volumes:
      - models:/home/pincite/.cache
      - keys:/home/pincite/keys
    depends_on:
      migrate:
        condition: service_completed_successfully

volumes:
  postgres:
  models:
  keys:
