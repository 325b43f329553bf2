# shellcheck shell=sh disable=SC2154
# Runs a detached job through sbatch. Its handle is Slurm's id for it.

launch() {
  eval "set -- $options"
  answer=$(WAFER_JOB=$id sbatch --parsable --job-name "wafer-$id" --output log --open-mode append --no-requeue "$@" script) || return
  echo "${answer%%;*}"
}

# Slurm forgets a job minutes after its end. A controller that does not answer must not make a job look lost.
look() {
  state=$(squeue --noheader --states all --user "$(id -un)" --name "wafer-$id" --format '%T %r') || exit 1
  # shellcheck disable=SC2086
  set -- $state
  case $1 in
    PENDING) printf 'alive\ndetail %s\n' "$2" ;;
    RUNNING | CONFIGURING | COMPLETING | SUSPENDED | STOPPED | RESIZING | SIGNALING | STAGE_OUT | RE*) echo alive ;;
    TIMEOUT) printf "timeout\ndetail Slurm's time limit\n" ;;
    CANCELLED) echo cancelled ;;
    '' | COMPLETED | FAILED) ;;
    *) echo "detail $1" ;;
  esac
}

stop() { scancel --name "wafer-$id" --user "$(id -un)"; }
