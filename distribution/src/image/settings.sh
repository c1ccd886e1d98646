# Turns the files and variables of RabbitMQ's image into one settings file that includes the rest.
# A variable's value is only ever referred to, so that no secret is written down.
# shellcheck shell=bash disable=SC2016,SC2154 # $(NAME) is the settings' syntax. data.sh sets root.

# RabbitMQ's image refuses these too. To ignore them would drop TLS or a password.
refuse_retired_variables() {
  local name
  for name in "${!RABBITMQ_SSL_@}" "${!RABBITMQ_MANAGEMENT_SSL_@}" RABBITMQ_DEFAULT_{USER,PASS}_FILE \
    RABBITMQ_VM_MEMORY_HIGH_WATERMARK; do
    [[ -z ${!name-} ]] || fail "$name is no longer read: put the setting in rabbitmq.conf"
  done
}

# Prints the main file. As in RabbitMQ, its name may lack the extension.
main_file() {
  local name=${RABBITMQ_CONFIG_FILE:-$root/etc/rabbitmq/rabbitmq} file
  for file in "$name" "$name.conf" "$name.config"; do
    if [[ -f $file ]]; then
      realpath -s "$file"
      return
    fi
  done
  # Docker makes a directory where the file to mount does not exist.
  [[ -z ${RABBITMQ_CONFIG_FILE-} && ! -d $name.conf ]] || fail "cannot find the settings file $name"
}

# Giving guest a password is taken as the wish to use it through a published port. The variable
# holds only for new data, where guest would otherwise be let in with its well-known password.
lets_guest_in() {
  local mark=$1/guest-has-password
  [[ ${RABBITMQ_DEFAULT_USER:-guest} == guest && -n ${RABBITMQ_DEFAULT_PASS-} ]] || return 1
  [[ $RABBITMQ_DEFAULT_PASS != guest ]] || return 0
  has_data "$1" || (umask 077 && mkdir -p "$1" && touch "$mark")
  [[ -e $mark ]]
}

print_defaults() {
  if lets_guest_in "$1"; then
    echo 'loopback_users.guest = false'
  elif [[ ${RABBITMQ_DEFAULT_USER:-guest} == guest ]]; then
    echo 'warren: to log in through a published port, set RABBITMQ_DEFAULT_PASS or define a user' >&2
  fi
  if grep -qs '^[^%]*rabbitmq_prometheus' "${RABBITMQ_ENABLED_PLUGINS_FILE-}"; then
    echo 'prometheus.tcp.ip = 0.0.0.0'
  fi
  [[ -z ${RABBITMQ_ERLANG_COOKIE-} ]] || echo 'cluster.secret = $(RABBITMQ_ERLANG_COOKIE)'
  [[ -z ${WARREN_PREVIOUS_SECRET-} ]] || echo 'cluster.previous_secret = $(WARREN_PREVIOUS_SECRET)'
}

print_includes() {
  local main=$1 extra=${RABBITMQ_CONFIG_FILES:-$root/etc/rabbitmq/conf.d}
  [[ ! -f $root/etc/warren/warren.conf ]] || echo "include $root/etc/warren/warren.conf"
  echo "include $root/etc/warren/conf.d/*.conf"
  [[ -z $main || $main == *.config ]] || echo "include $main"
  if [[ -d $extra ]]; then
    echo "include $extra/*.conf"
  elif [[ -n ${RABBITMQ_CONFIG_FILES-} ]]; then
    echo "include $extra"
  fi
}

print_listener() {
  local port=${RABBITMQ_NODE_PORT:+'$(RABBITMQ_NODE_PORT)'}
  local address=${RABBITMQ_NODE_IP_ADDRESS:+'$(RABBITMQ_NODE_IP_ADDRESS):'}
  [[ -z $port$address ]] || echo "listeners.tcp.default = $address${port:-5672}"
}

# Prints flags such as `-rabbit consumer_timeout 60000` as Erlang terms. The others tune Erlang.
print_flags_as_terms() {
  local word application='' key='' separator=''
  local -a words
  local -A sections=()
  read -rd '' -a words <<<"${RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS-} ${RABBITMQ_SERVER_START_ARGS-}" || true
  for word in "${words[@]}" -end; do
    if [[ $word =~ ^[-+][a-zA-Z] ]]; then
      [[ -z $key ]] || sections[$application]+='}'
      key='' application=''
      [[ $word != -rabbit* ]] || application=${word#-}
    elif [[ -n $application && -z $key ]]; then
      key=$word
      sections[$application]+="${sections[$application]:+,}{$key,"
    elif [[ -n $application ]]; then
      word=${word#\'}
      sections[$application]+=" ${word%\'}"
    fi
  done
  for application in "${!sections[@]}"; do
    printf '%s{%s,[%s]}' "${separator:-[}" "$application" "${sections[$application]}"
    separator=,
  done
  [[ -z $separator ]] || echo '].'
}

# Fills a directory with warren.conf, and with the files of Erlang terms that are read beside it.
write_settings() {
  local run=$1 data=$2 main flags file
  local -a terms=() names=(rabbitmq.config advanced.config)
  main=$(main_file) || exit
  { print_defaults "$data" && print_includes "$main" && print_listener; } >"$run/warren.conf"

  [[ $main != *.config ]] || terms+=("$main")
  for file in "$root"/etc/warren/{rabbitmq,advanced}.config \
    "${RABBITMQ_ADVANCED_CONFIG_FILE:-$root/etc/rabbitmq/advanced.config}"; do
    [[ ! -f $file ]] || terms+=("$(realpath -s "$file")")
  done
  flags=$(print_flags_as_terms)
  if [[ -n $flags ]]; then
    echo "$flags" >"$run/flags"
    terms+=("$run/flags")
  fi
  ((${#terms[@]} <= 2)) || fail "at most two files of Erlang terms are read; merge some of: ${terms[*]}"
  rm -f "$run"/{rabbitmq,advanced}.config
  for file in "${!terms[@]}"; do
    ln -s "${terms[file]}" "$run/${names[file + 2 - ${#terms[@]}]}"
  done
}
