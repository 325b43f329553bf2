# shellcheck shell=sh
# Every process of a job inherits the variable WAFER_JOB, so even one that has left the job's group can be found.

w_members() {
  grep -ls "WAFER_JOB=$1" /proc/[0-9]*/environ | while IFS=/ read -r _ _ pid _; do echo "$pid"; done
}

# A process that has cleared its environment is still in the group that one of the members leads.
w_signal() {
  for pid in $2; do kill "-$1" "-$pid" 2>/dev/null || kill "-$1" "$pid" 2>/dev/null; done
}

# Ends each job whose token starts with $1. It has five seconds to clean up.
w_end_job() {
  first=$(w_members "$1")
  w_signal TERM "$first"
  w_signal CONT "$first"
  left=$first
  for pause in 0.05 0.05 0.1 0.3 0.5 1 1 1 1; do
    [ -n "$left" ] || break
    sleep "$pause"
    left=$(w_members "$1")
  done
  if [ -n "$left" ] && command -v docker; then
    for container in $(docker ps --quiet --filter "name=wafer-$1"); do docker kill "$container"; done
  fi >/dev/null 2>&1
  w_signal KILL "$left $first"
}
