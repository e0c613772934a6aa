# A team's server with Milvus standalone. docs/team.md says how to use it.
services:
  tidemark:
    build:
      context: .
      target: team
    restart: unless-stopped
    # For a reverse proxy on this machine, which adds HTTPS.
    ports:
      - 127.0.0.1:7421:7421
    # It has TIDEMARK_ACCESS_TOKEN, TIDEMARK_WEBHOOK_SECRET and the git tokens.
    env_file: team.env
    environment:
      MILVUS_ADDRESS: milvus:19530
    volumes:
      # The folder and not the file, which would stay the old one when an editor replaces it.
      - ./team-settings:/settings:ro
      - indexes:/data
    depends_on:
      - milvus
    healthcheck:
      test:
        - CMD
        - node
        - -e
        - >-
          fetch('http://127.0.0.1:7421/health', { headers: { authorization: 'Bearer ' + process.env.TIDEMARK_ACCESS_TOKEN } })
          .then(({ ok }) => process.exit(ok ? 0 : 1))
      interval: 30s
      start_period: 30s

  # It has no login, so it publishes no port.
  milvus:
    image: milvusdb/milvus:v2.6.9
    command: [milvus, run, standalone]
    restart: unless-stopped
    security_opt:
      - seccomp:unconfined
    environment:
      DEPLOY_MODE: STANDALONE
      COMMON_STORAGETYPE: local
      ETCD_USE_EMBED: "true"
      ETCD_DATA_DIR: /var/lib/milvus/etcd
    volumes:
      - milvus:/var/lib/milvus
    healthcheck:
      test: [CMD, curl, --fail, "http://127.0.0.1:9091/healthz"]
      interval: 30s
      start_period: 90s

volumes:
  indexes:
  milvus:
