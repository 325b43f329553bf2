# shellcheck shell=sh disable=SC2154
# Prints a line of tab-separated fields for each GPU, and for each program named in the arguments:
#   gpu VENDOR NAME DRIVER | counters yes|no ADVICE | problem TEXT | tool NAME PATH VERSION
# Then `python`, if there is one, runs the script on stdin. All else needs only a POSIX shell.

# The tests put a stand-in for the drivers' files here.
root=${WAFER_SYSTEM_ROOT:-}

if command -v nvidia-smi >/dev/null; then
  if gpus=$(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>&1 </dev/null); then
    printf '%s\n' "$gpus" | awk -F ', ' 'NF > 1 { print "gpu\tnvidia\t" $1 "\t" $NF }'
  else
    printf 'problem\tnvidia-smi fails: %s\n' "$(printf '%s\n' "$gpus" | head -n 1)"
  fi
fi

# Unless the driver lets everyone, it takes CAP_SYS_ADMIN (bit 21), which root in a container usually lacks.
if rule=$(grep -s '^RmProfilingAdminOnly:' "$root/proc/driver/nvidia/params"); then
  rights=$(sed -n 's/^CapEff:.*\(........\)$/\1/p' "$root/proc/self/status")
  if [ "${rule##* }" = 0 ] || [ $((0x${rights:-0} >> 21 & 1)) = 1 ]; then
    printf 'counters\tyes\n'
  else
    printf 'counters\tno\t%s %s\n' "ncu would fail with ERR_NVGPUCTRPERM. It needs root, CAP_SYS_ADMIN in a container," \
      "or the driver option NVreg_RestrictProfilingToAdminUsers=0."
  fi
fi

# The compute driver lists a node for each CPU and GPU. A version such as 90402 stands for gfx942.
for node in "$root"/sys/class/kfd/kfd/topology/nodes/*/properties; do
  version=$(sed -n 's/^gfx_target_version //p' "$node" 2>/dev/null)
  [ "${version:-0}" -gt 0 ] || continue
  product=$(cat "$root/sys/class/drm/renderD$(sed -n 's/^drm_render_minor //p' "$node")/device/product_name" 2>/dev/null)
  printf 'gpu\tamd\t%s gfx%d%x%x\t%s\n' "${product:-AMD}" $((version / 10000)) $((version / 100 % 100)) $((version % 100)) \
    "$(cat "$root/sys/module/amdgpu/version" 2>/dev/null)"
done
if [ -w "$root/dev/kfd" ]; then
  printf 'counters\tyes\n'
elif [ -e "$root/dev/kfd" ]; then
  printf 'counters\tno\t%s\n' "This user cannot open /dev/kfd. Add it to the group render."
fi

python=$(command -v "${python:-python3}")

# NVIDIA's Python packages put nothing on PATH. The harness finds them in the environment, or where ./dev installs them.
packaged() {
  for site in "${python%/*/*}"/lib/python3*/site-packages "${XDG_DATA_HOME:-$HOME/.local/share}/wafer/compilers/cuda"; do
    for program in "$site"/nvidia/cu[0-9]*/bin/"$1"; do
      [ -x "$program" ] && printf '%s\n' "$program" && return
    done
  done
  return 1
}

for tool; do
  path=$(command -v "$tool" || packaged "$tool") || continue
  version=$("$path" --version 2>&1 </dev/null | grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1)
  printf 'tool\t%s\t%s\t%s\n' "$tool" "$path" "$version"
done

if [ -n "$python" ]; then
  printf 'python\t%s\n' "$python"
  exec "$python" -
fi
