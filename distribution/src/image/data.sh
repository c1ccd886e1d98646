# Finds the container's data directory, and the user who runs in it.
# shellcheck shell=bash

# Tests run the image's scripts as plain processes, with its files below this directory.
root=${WARREN_IMAGE_ROOT-}

fail() {
  printf 'warren: %s\n' "$1" >&2
  exit 1
}

has_data() {
  [[ -e $1/lock ]]
}

# Prints the directory for RabbitMQ's data, if a variable names one or a volume is mounted for it.
rabbit_directory() {
  local home=$root/var/lib/rabbitmq directory
  if [[ -n ${RABBITMQ_MNESIA_DIR:-${RABBITMQ_MNESIA_BASE-}} ]]; then
    echo "${RABBITMQ_MNESIA_DIR:-$RABBITMQ_MNESIA_BASE}"
    return
  fi
  for directory in "$home"/mnesia/*@* "$home/mnesia"; do
    if mountpoint -q "$directory"; then
      echo "$directory"
      return
    fi
  done
  if mountpoint -q "$home"; then echo "$home/mnesia"; fi
}

# A volume at RabbitMQ's path is used, unless only the one at Warren's own holds data.
data_directory() {
  local own=$root/var/lib/warren rabbit
  rabbit=$(rabbit_directory)
  if [[ -n $rabbit ]] && { has_data "$rabbit/warren" || ! has_data "$own"; }; then
    echo "$rabbit/warren"
  else
    echo "$own"
  fi
}

# As root, runs the command in place of this script, as the owner of the data. What root owns is
# given to Warren's user first, or to RabbitMQ's at RabbitMQ's path.
leave_root() {
  local data=$1 existing=$1 owner
  shift
  [[ $EUID == 0 && -z ${WARREN_KEEP_ROOT-} ]] || return 0
  while [[ ! -e $existing ]]; do existing=$(dirname "$existing"); done
  owner=$(stat -L -c %u:%g "$existing")
  if [[ $owner == 0:* ]]; then
    owner=999:999
    [[ $data != "$root/var/lib/warren" ]] || owner=10001:10001
    mkdir -p "$data"
    chown -R "$owner" "$data"
    chmod 700 "$data"
  fi
  exec setpriv --reuid "${owner%:*}" --regid "${owner#*:}" --clear-groups --no-new-privs "$@"
}
