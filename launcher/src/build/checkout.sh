# The part of bin/warren that only a checkout has. It builds when the build is missing or stale,
# and leaves the directory of the build in $home.
# shellcheck shell=sh disable=SC2034,SC2154 # bin/warren sets root and java, and reads home.
target=$root/launcher/target

# Each `mvn package` fills a new directory under builds/, and then names it in the file `current`,
# which it dates to the moment that Maven started (see launcher/pom.xml).
builds=$target/builds
current=$builds/current

# Directories are compared too, since deleting a file changes the date of its directory.
is_fresh() {
  [ -f "$current" ] && [ -f "$builds/$(cat "$current")/warren.jar" ] &&
    [ -z "$(find "$root/pom.xml" "$root"/*/pom.xml "$root"/*/src/main -newer "$current")" ]
}

build() {
  command -v mvn >/dev/null || fail "Maven is needed to build Warren, and mvn is not on the PATH"
  [ ! -t 2 ] || echo "Building Warren..." >&2
  cd "$root"
  # Without forceCreation, Maven keeps a jar that a killed build left half written.
  mvn -q -B -Dunchecked -Dmaven.test.skip -Dmaven.jar.forceCreation -pl launcher -am package \
    </dev/null >"$target/build.log" 2>&1 && return
  cat "$target/build.log" >&2
  fail "the build failed"
}

is_in_use() {
  for mark in "$1"/pid.*; do
    if kill -0 "${mark##*.}" 2>/dev/null; then return 0; fi
  done
  return 1
}

remove_builds_before() {
  for old in "$builds"/[0-9]*; do
    if [ "${old##*/}" -lt "$1" ] && ! is_in_use "$old"; then rm -rf "$old"; fi
  done
}

# BuildLock calls back here. Whoever held the lock before may have done the work.
if [ "${1-}" = --build-under-lock ]; then
  is_fresh || build
  exit
fi

if ! is_fresh; then
  mkdir -p "$target"
  "$java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "$root/launcher/src/build/BuildLock.java" \
    "$target/build.lock" sh "$root/bin/warren" --build-under-lock
fi

id=$(cat "$current")
home=$builds/$id
# The JVM keeps this shell's pid. A read-only checkout runs without the housekeeping.
{ touch "$home/pid.$$" && remove_builds_before "$id"; } 2>/dev/null || true
