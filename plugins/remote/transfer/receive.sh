# shellcheck shell=sh disable=SC2154
# Brings `folder` up to date in two round trips. It reads `size` bytes of names and lists those that exist. If a line
# then follows, a tar archive comes after it. That is unpacked aside, and its last member, a script, moves the files
# into place. So nothing changes unless all has arrived.

export LC_ALL=C
mkdir -p "$folder" && cd "$folder" || exit 1
top=$PWD
head -c "$size" | xargs -0 stat -c '%f %s %.9Y %n//' 2>/dev/null
printf 'end %s//\n' "$top"
read -r _ || exit 0

# put FOLDER NAME...
put() {
  into=$1
  shift
  cd "$stage/files/$into" && mv -f "$@" "$top/$into/" 2>/dev/null || failed=yes
}

# The slow way, for when another transfer has made one of the new folders meanwhile. It also says what else is wrong.
merge() {
  cd "$stage/files" && find . ! -type d -exec sh -c '
    for name; do mkdir -p "$0/${name%/*}" && mv -f "$name" "$0/${name%/*}/" || exit 1; done' "$top" {} +
}

find . -maxdepth 1 -name '.wafer-incoming-*' -mtime +0 -exec rm -rf {} +
stage=$(mktemp -d "$top/.wafer-incoming-XXXXXX") || exit 1
trap 'cd / && rm -rf "$stage"' EXIT
trap 'exit 1' TERM HUP PIPE
tar -xpof - -C "$stage" || exit 1
failed=
# shellcheck disable=SC1091
. "$stage/commit"
[ -z "$failed" ] || merge
