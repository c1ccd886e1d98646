#!/usr/bin/env bash
# Runs a program of the image, such as rabbitmq-server, or else a command of warren.
set -euo pipefail

# Run as root, warren would leave files in the data directory that the node cannot open.
[[ ${1-} != warren ]] || shift

# `users` is a command of warren's as well as a program.
if [[ ${1-} != users ]] && type -P -- "${1-}" >/dev/null; then
  exec "$@"
fi

# shellcheck source=distribution/src/image/data.sh
source "$(dirname "$0")/data.sh"
leave_root "$(data_directory)" "$0" "$@"
exec warren "$@"
