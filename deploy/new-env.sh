#!/bin/sh
# Writes .env, with new secrets for compose.yaml. It never overwrites one.
set -euC
umask 077

hex() { od -An -v -N"$1" -tx1 /dev/urandom | tr -d ' \n'; }

cat >.env <<END
BI_COMERCIAL_XLS_API_TOKEN=$(hex 24)
POSTGRES_PASSWORD=$(hex 24)
DATASOURCES_DEFAULT_PASSWORD=$(hex 24)
REDIS_PASSWORD=$(hex 24)
GARAGE_RPC_SECRET=$(hex 32)
GARAGE_ACCESS_KEY=GK$(hex 12)
GARAGE_SECRET_KEY=$(hex 32)
END
