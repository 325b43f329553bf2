# shellcheck shell=sh
# Usage: export.sh NAME
# Turns the report on stdin into a database on stdout. nsys goes by the ending of NAME.

command -v nsys >/dev/null || exit 127
folder=$(mktemp -d) || exit 1
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT TERM
cat >"$folder/$1" &&
  nsys export --type sqlite --force-overwrite true --output "$folder/export.sqlite" "$folder/$1" >&2 </dev/null &&
  cat "$folder/export.sqlite"
