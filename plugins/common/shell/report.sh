# shellcheck shell=sh disable=SC2154
# Tells the caller what happens to a job: in the file w_record if it is detached, else on both streams after w_mark.

w_report() {
  if [ -n "$w_record" ]; then
    printf '%s\n' "$*" >>"$w_record"
  else
    printf '%s %s\n' "$w_mark" "$*"
    printf '%s %s\n' "$w_mark" "$*" >&2
  fi
}
