# Runs the broker in $WARREN_TEST_DIR from the first line of standard input until its end, and then
# removes the directory. The input ends when the test's JVM does, however that comes about.
dir=${WARREN_TEST_DIR:?}

# Ctrl-C and the like reach the whole process group, and must leave this shell to clean up.
trap '' HUP INT TERM PIPE

if read -r _; then
  exec 3<&0
  (
    trap - HUP TERM PIPE
    exec sh "$dir/bin/warren" serve --config "$dir/warren.conf" --data-dir "$dir/data" 3<&-
  ) &
  broker=$!
  { read -r _ <&3; kill -s KILL "$broker"; } &
  watcher=$!
  # Shells report here that they were killed.
  exec 2>/dev/null
  wait "$broker"
  kill -s KILL "$watcher"
  wait
fi
rm -rf "$dir"
