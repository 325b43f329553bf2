# shellcheck shell=sh disable=SC2154
# Runs a detached job as a session of its own. Its handle is the id of its first process.

# The substitution ends when the job has left this session, and with it the pipe.
launch() {
  command -v setsid >/dev/null || { echo "--detach needs the program setsid" >&2 && return 1; }
  # shellcheck disable=SC2016
  pid=$(WAFER_JOB=$id setsid sh -c 'echo $$ && exec sh script >>log 2>&1' </dev/null &)
  echo "$pid"
}

look() { grep -Eq '^(exit|signal) ' record || [ -z "$(w_members "$id")" ] || echo alive; }

stop() { w_end_job "$id" || :; }
