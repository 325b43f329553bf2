# shellcheck shell=sh disable=SC2154
# Runs srun with the arguments, and reports the job's state after `mark` for as long as it waits in the queue.

command -v srun >/dev/null || { echo "srun is not installed there, or not on a login shell's PATH" >&2 && exit 1; }

# The pause grows, because every squeue is a call to a controller that the whole cluster shares.
(
  told=
  pause=1
  while sleep "$pause" 2>/dev/null; do
    state=$(squeue --noheader --user "$(id -un)" --name "$name" --format 'Slurm job %i is %T (%r)' 2>/dev/null)
    case $state in *RUNNING*) break ;; esac
    [ -z "$state" ] || [ "$state" = "$told" ] || printf '%s tell %s\n' "$mark" "$state" >&2
    told=$state
    [ "$pause" -ge 30 ] || pause=$((pause + 1))
  done
) </dev/null >/dev/null &

trap 'scancel --user "$(id -un)" --name "$name"; exit 143' TERM HUP
exec 3<&0
srun --job-name "$name" "$@" <&3 3<&- &
wait $!
