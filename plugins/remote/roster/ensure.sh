# shellcheck shell=sh disable=SC2154
# Installs `requirement` into the virtual environment `environment`, unless `python` has the distribution `name`.
# It ends by printing "present" or "installed", the version, and the Python that has it.

version_in() { "$1" -c 'import importlib.metadata as m, sys; print(m.version(sys.argv[1]))' "$name" 2>/dev/null; }
fail() { echo "$*" >&2 && exit 1; }

if [ -z "$force" ] && [ -n "$python" ] && version=$(version_in "$python"); then
  printf '%s\n' present "$version" "$python"
  exit 0
fi
[ -z "$obstacle" ] || fail "$obstacle"

for base in "$python" python3 python3.14 python3.13 python3.12 python3.11 python3.10 ''; do
  "$base" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null && break
done
[ -n "$base" ] || fail "It has no Python 3.10 or later. Install one, or name one in the target's setting python."

# Debian and Ubuntu leave ensurepip out of python3, so another installer may have to fill the environment.
own=$environment/bin/python
if ! "$own" -c '' 2>/dev/null; then
  "$base" -m venv --clear "$environment" >/dev/null 2>&1 || "$base" -m venv --clear --without-pip "$environment" >&2 || exit 1
fi
if "$own" -m pip --version >/dev/null 2>&1; then
  set -- "$own" -m pip install --no-input --no-cache-dir
elif "$base" -m pip --python "$own" --version >/dev/null 2>&1; then
  set -- "$base" -m pip --python "$own" install --no-input --no-cache-dir
elif command -v uv >/dev/null; then
  set -- uv pip install --python "$own"
else
  rm -rf "$environment"
  fail "$base has no pip. On Debian or Ubuntu, run there: sudo apt install python3-venv"
fi

# The environment sees the packages of the Python that it replaces, so that PyTorch is not fetched for Triton's sake.
if [ "$name" != torch ] && [ -n "$python" ] && [ "$python" != "$own" ]; then
  "$python" -c 'import sys; print(*(p for p in sys.path if p.endswith("-packages")), sep="\n")' \
    >"$("$own" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/wafer-base.pth" || exit 1
fi

"$@" ${force:+--upgrade} ${index:+--index-url "$index"} "$requirement" >&2 || exit 1
[ "$name" != torch ] || "$@" numpy >&2
printf '%s\n' installed "$(version_in "$own")" "$own"
