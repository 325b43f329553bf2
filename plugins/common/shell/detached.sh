# shellcheck shell=sh disable=SC2154
# Starts, inspects or cancels a detached job, whose folder holds its script, its log and the record of its events.
# What comes before this defines how the job is run: launch, look and stop.

case $action in
  submit)
    mkdir -p "$folder" && cd "$folder" || exit 1
    # The script holds the values of --env.
    (umask 077 && { echo '#!/bin/sh' && cat; } >script && : >log && : >record) || exit 1
    launch
    ;;
  inspect)
    cd "$folder" 2>/dev/null || exit 0
    # In this order, a job that has gone has a whole record, and one whose record is whole has a whole log.
    { look && cat record; } >&2
    [ -z "$offset" ] || tail -c "+$((offset + 1))" log
    ;;
  cancel)
    cd "$folder" || exit 1
    grep -Eq '^(exit|signal) ' record && exit 0
    echo cancelled >>record
    stop
    ;;
esac
