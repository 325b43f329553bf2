# shellcheck shell=sh disable=SC2154
# Prints the home folder, the state folder, the Python to use and where that came from, on a line each.

# Prints a Python's own path and that of its PyTorch, without the seconds that importing takes.
examine() {
  [ -x "$1" ] && "$1" -c 'import importlib.util as u, sys; assert sys.version_info >= (3, 10)
print(sys.executable, u.find_spec("torch").origin, sep="\n")' 2>/dev/null </dev/null
}

search() {
  for python in "$VIRTUAL_ENV/bin/python" "$CONDA_PREFIX/bin/python"; do
    [ "$python" != /bin/python ] && examine "$python" && echo "the active environment" && return
  done
  examine "$(command -v python3)" && echo PATH && return
  for folder in "$w_state/venv" "${XDG_DATA_HOME:-$HOME/.local/share}/wafer/venv"; do
    examine "$folder/bin/python" && echo "the private environment" && return
  done
  for folder in "$HOME/.venv" "$HOME/venv" /opt/venv /venv/main /opt/conda "$HOME"/mini*3 "$HOME/anaconda3" \
    /opt/conda/envs/* "$HOME"/mini*3/envs/* "$HOME"/anaconda3/envs/* "$HOME"/.conda/envs/*; do
    examine "$folder/bin/python" && echo "a usual place" && return
  done
}

recall() { [ -r "$memory" ] && { read -r python && read -r torch && read -r source; } <"$memory"; }

# What is kept here is the user's source code, on a machine that others may share.
[ -d "$w_state" ] || (umask 077 && mkdir -p "$w_state") || exit 1
printf '%s\n' "$HOME" "$w_state"

if [ -n "$named" ]; then
  python=$named
  [ ! -d "$python" ] || python=$python/bin/python
  python=$(command -v "$python") && [ -x "$python" ] || python=
  printf '%s\n' "$python" "the target's settings"
  exit 0
fi

memory=$w_state/python-$key
if [ -n "$fresh" ] || ! recall || ! [ -x "$python" ] || ! [ -e "$torch" ]; then
  search | tail -n 3 >"$memory.$$" && mv -f "$memory.$$" "$memory"
  recall || exit 0
fi
printf '%s\n' "$python" "$source"
