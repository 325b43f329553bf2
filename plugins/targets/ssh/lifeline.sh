# shellcheck shell=sh disable=SC2154
# Runs for as long as a connection. It ends a job on the line "end TOKEN", and all of the connection's jobs once no line
# has come for w_limit seconds: sshd itself takes up to two hours to notice that a laptop has gone to sleep.

quiet=0
trap 'quiet=0' USR1
exec 3<&0
{
  while read -r word token; do
    kill -USR1 $$
    if [ "$word" = end ]; then
      w_end_job "$token"
      echo ended
    fi
  done
  kill $$
} <&3 &
while [ "$quiet" -le "$w_limit" ]; do
  sleep 1 >/dev/null 2>&1 3<&-
  quiet=$((quiet + 1))
done
w_end_job "$w_link"
kill $!
