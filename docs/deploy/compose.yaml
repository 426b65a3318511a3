# From the top of the checkout: docker compose -f docs/deploy/compose.yaml up -d
services:
  miniwatch:
    build: ../..
    restart: unless-stopped
    environment:
      MINIWATCH_API_TOKEN: ${MINIWATCH_API_TOKEN:?set it to a long random string}
      MINIWATCH_CONTACT: ${MINIWATCH_CONTACT:-}
      MINIWATCH_GITHUB_REPO: ${MINIWATCH_GITHUB_REPO:-}
      GITHUB_TOKEN: ${GITHUB_TOKEN:-}
    ports: ["127.0.0.1:8617:8617"]
    volumes: ["data:/data"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
