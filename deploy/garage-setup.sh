#!/bin/sh
# Gives a Garage node its layout, the service's key and the bucket. It can be run again at any time.
set -eu

garage layout show | grep -q "layout version: [1-9]" || {
  garage layout assign -z local -c 100G "$(garage node id -q | cut -d@ -f1)"
  garage layout apply --version 1
}
garage key info "$GARAGE_ACCESS_KEY" >/dev/null 2>&1 ||
  garage key import --yes -n bi-comercial "$GARAGE_ACCESS_KEY" "$GARAGE_SECRET_KEY" >/dev/null
garage bucket info "$GARAGE_BUCKET" >/dev/null 2>&1 || garage bucket create "$GARAGE_BUCKET"
garage bucket allow --read --write --owner "$GARAGE_BUCKET" --key "$GARAGE_ACCESS_KEY"
