# shellcheck shell=sh
# Usage: profile.sh OUTPUT nsys profile ...
# Only the nsys that wrote a report is sure to read it, so the export is made here if the run did not make it.

output=$1
shift
"$@"
status=$?
for report in "$output.nsys-rep" "$output.qdrep"; do
  if [ -e "$report" ] && [ ! -s "$output.sqlite" ]; then
    nsys export --type sqlite --force-overwrite true --output "$output.sqlite" "$report" >&2 || rm -f "$output.sqlite"
  fi
done
exit "$status"
