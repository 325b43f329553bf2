# shellcheck shell=sh disable=SC2154
# Runs the script w_enter with the arguments, and reports how it ended. job.cpp sets the variables. Their prefix keeps
# them apart from those that the job inherits.

exec 3>&1 4>&2
trap : TERM HUP INT

# What ends the job leaves its group first, or the SIGKILL of that group would stop it half way.
w_end_this_job() {
  trap '' TERM HUP PIPE
  # shellcheck disable=SC2046
  env WAFER_JOB= $(command -v setsid >/dev/null && echo setsid) sh -c "$w_ending w_end_job $WAFER_JOB" >/dev/null 2>&1 3>&- 4>&- &
}

w_watchers=
if [ -n "$w_limit" ]; then
  (sleep "$w_limit" >/dev/null 2>&1 3>&- 4>&- && trap '' PIPE && w_report timeout && w_end_this_job) &
  w_watchers=$!
fi
if [ -z "$w_record" ]; then
  # A new parent means that the caller has gone.
  (
    while sleep 1 && read -r _ _ _ parent _ <"/proc/$$/stat"; do
      [ "$parent" = "$PPID" ] || { w_end_this_job && break; }
    done
  ) >/dev/null 2>&1 3>&- 4>&- &
  w_watchers="$w_watchers $!"
fi

# A status of 137 may be an exit or a signal. Only for a signal does the shell also print a remark, such as "Killed".
w_remark=$(
  trap : TERM HUP INT
  exec 2>&1
  (
    exec >&3 2>&4 3>&- 4>&-
    if [ -n "$w_setup" ] || { [ -n "$w_needs" ] && ! command -v "$w_needs" >/dev/null; }; then
      # shellcheck disable=SC2016
      WAFER_ENTER=$w_enter exec "$(command -v bash || echo sh)" -lc 'eval "$WAFER_ENTER"' wafer "$@"
    fi
    eval "$w_enter"
  )
  echo "status $?"
)
w_status=${w_remark##*status }
case $w_status in '' | *[!0-9]*) exit 1 ;; esac

# shellcheck disable=SC2086
kill -KILL $w_watchers 2>/dev/null
if [ "$w_status" -gt 128 ] && [ -n "${w_remark%status *}" ]; then
  w_report signal $((w_status - 128))
else
  w_report exit "$w_status"
fi
kill -TERM "-$$" 2>/dev/null
exit "$w_status"
