# shellcheck shell=sh
# Prints a line of tab-separated fields for each GPU, and for each program named in the arguments:
#   gpu VENDOR NAME DRIVER | problem TEXT | tool NAME PATH VERSION
# It needs only a POSIX shell, so it also works where Python is what is missing.

# The vendors' installers leave their folders off PATH.
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin:${ROCM_PATH:-/opt/rocm}/bin:/usr/lib/wsl/lib

if command -v nvidia-smi >/dev/null; then
  if gpus=$(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>&1); then
    printf '%s\n' "$gpus" | awk -F ', ' 'NF > 1 { print "gpu\tnvidia\t" $1 "\t" $NF }'
  else
    printf 'problem\tnvidia-smi fails: %s\n' "$(printf '%s\n' "$gpus" | head -n 1)"
  fi
fi

# The compute driver lists a node for each CPU and GPU. A version such as 90402 stands for gfx942.
for node in /sys/class/kfd/kfd/topology/nodes/*/properties; do
  [ -r "$node" ] || continue
  awk -v driver="$(cat /sys/module/amdgpu/version 2>/dev/null)" '$1 == "gfx_target_version" && $2 > 0 {
    printf "gpu\tamd\tAMD gfx%d%x%x\t%s\n", $2 / 10000, $2 / 100 % 100, $2 % 100, driver }' "$node"
done

for tool; do
  path=$(command -v "$tool") || continue
  version=$("$path" --version 2>&1 </dev/null | grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1)
  printf 'tool\t%s\t%s\t%s\n' "$tool" "$path" "$version"
done
