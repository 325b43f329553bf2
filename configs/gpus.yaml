# What each GPU can do. Add rows, or replace values, in gpus.yaml in the config folder. docs/roofline.md has the keys.
#
# Peaks are dense TFLOP/s (TOP/s for int8), of the matrix units where the GPU uses them for that type, and with FP32
# accumulation. Data sheets often print the sparse figure, which is twice as high. Bandwidth is in GB/s.
version: 1

sources:
  lightning: "Lightning-AI/pytorch-lightning, src/lightning/fabric/utilities/throughput.py"
  ml-engineering: "stas00/ml-engineering, compute/accelerator/README.md"
  data-sheet: "NVIDIA's data sheet, at second hand"
  white-paper: "NVIDIA's Ada and RTX Blackwell white papers, Appendix A, at second hand"
  report: "SMs, L2 and limits from real Nsight Compute reports"
  rocm: "ROCm/ROCm, docs/conceptual/gpu-arch and docs/reference/gpu-arch-specs.rst"
  computed: "peaks computed from FLOPs per clock, units and clock"

# Limits for one SM or CU. An AMD wave has 64 threads, and a CU has four SIMDs.
architectures:
  sm_75: {warp_size: 32, max_warps: 32, max_blocks: 16, registers: 65536, max_registers_per_thread: 255, shared_kib: 64, shared_per_block_kib: 64}
  sm_80: {warp_size: 32, max_warps: 64, max_blocks: 32, registers: 65536, max_registers_per_thread: 255, shared_kib: 164, shared_per_block_kib: 163}
  sm_86: {warp_size: 32, max_warps: 48, max_blocks: 16, registers: 65536, max_registers_per_thread: 255, shared_kib: 100, shared_per_block_kib: 99}
  sm_89: &ada {warp_size: 32, max_warps: 48, max_blocks: 24, registers: 65536, max_registers_per_thread: 255, shared_kib: 100, shared_per_block_kib: 99}
  sm_90: &hopper {warp_size: 32, max_warps: 64, max_blocks: 32, registers: 65536, max_registers_per_thread: 255, shared_kib: 228, shared_per_block_kib: 227}
  sm_100: *hopper
  sm_120: *ada
  gfx908: {warp_size: 64, max_warps: 40, max_blocks: 16, registers: 65536, max_registers_per_thread: 256, shared_kib: 64, shared_per_block_kib: 64}
  gfx90a: &cdna2 {warp_size: 64, max_warps: 32, max_blocks: 16, registers: 131072, max_registers_per_thread: 512, shared_kib: 64, shared_per_block_kib: 64}
  gfx942: *cdna2
  gfx950: {warp_size: 64, max_warps: 32, max_blocks: 16, registers: 131072, max_registers_per_thread: 512, shared_kib: 160, shared_per_block_kib: 160}

gpus:
  H100:
    name: NVIDIA H100 SXM5 (80GB)
    aliases: [H100 SXM, H100 SXM5, H100 80GB, H100 SXM 80GB, H100 SXM5 80GB]
    arch: sm_90
    units: 132
    memory_gb: 80
    bandwidth: 3350
    l2_mib: 50
    peaks: {fp64: 67, fp32: 67, tf32: 494.7, fp16: 989.4, bf16: 989.4, fp8: 1979, int8: 1979}
    source: [lightning, ml-engineering, data-sheet]
  H100-PCIe:
    like: H100
    name: NVIDIA H100 PCIe (80GB)
    aliases: [H100 PCIe 80GB, H100 80GB PCIe]
    units: 114
    bandwidth: 2000
    peaks: {fp64: 51, fp32: 51, tf32: 378, fp16: 756, bf16: 756, fp8: 1513, int8: 1513}
    source: [lightning, data-sheet, report]
  H100-NVL:
    like: H100
    name: NVIDIA H100 NVL (94GB)
    memory_gb: 94
    bandwidth: 3900
    peaks: {fp64: 60, fp32: 60, tf32: 417.5, fp16: 835.5, bf16: 835.5, fp8: 1670, int8: 1670}
    source: [lightning, data-sheet]
    unconfirmed: [l2_mib]
  H200:
    like: H100
    name: NVIDIA H200 SXM (141GB)
    aliases: [H200 SXM, H200 SXM5, H200 141GB, H200 SXM 141GB]
    memory_gb: 141
    bandwidth: 4800
    source: [lightning, ml-engineering]
    unconfirmed: [fp64]
  A100:
    name: NVIDIA A100 SXM4 (80GB)
    aliases: [A100 SXM, A100 SXM4, A100 80GB, A100 SXM4 80GB, A100 SXM 80GB]
    arch: sm_80
    units: 108
    memory_gb: 80
    bandwidth: 2039
    l2_mib: 40
    peaks: {fp64: 19.5, fp32: 19.5, tf32: 156, fp16: 312, bf16: 312, int8: 624}
    source: [lightning, ml-engineering, data-sheet]
    unconfirmed: [fp64]
  A100-PCIe:
    like: A100
    name: NVIDIA A100 PCIe (80GB)
    aliases: [A100 80GB PCIe, A100 PCIe 80GB]
    bandwidth: 1935
    source: [lightning, ml-engineering, data-sheet]
    unconfirmed: [fp64]
  A100-40GB:
    like: A100
    name: NVIDIA A100 SXM4 or PCIe (40GB)
    aliases: [A100 SXM4 40GB, A100 SXM 40GB, A100 PCIe 40GB, A100 40GB PCIe, A100 PG509 200]
    memory_gb: 40
    bandwidth: 1555
    source: [lightning, report]
    unconfirmed: [fp64]
  B200:
    name: NVIDIA B200
    aliases: [B200 SXM]
    arch: sm_100
    units: 148
    memory_gb: 180
    bandwidth: 8000
    l2_mib: 126.5
    peaks: {fp64: 37, fp32: 80, tf32: 1125, fp16: 2250, bf16: 2250, fp8: 4500, int8: 4500, fp4: 9000}
    source: [ml-engineering, report]
    unconfirmed: [fp64, fp32]
    note: Its memory clock and bus width give 7,672 GB/s.
  L40S:
    name: NVIDIA L40S (48GB)
    arch: sm_89
    units: 142
    memory_gb: 48
    bandwidth: 864
    l2_mib: 96
    peaks: {fp64: 1.4, fp32: 91.6, tf32: 183, fp16: 362, bf16: 362, fp8: 733, int8: 733}
    source: [ml-engineering, data-sheet]
    unconfirmed: [l2_mib]
  L4:
    name: NVIDIA L4 (24GB)
    arch: sm_89
    units: 58
    memory_gb: 24
    bandwidth: 300
    l2_mib: 48
    peaks: {fp32: 30.3, tf32: 60, fp16: 121, bf16: 121, fp8: 242, int8: 242}
    source: [lightning, data-sheet]
    unconfirmed: [units, l2_mib]
  T4:
    name: NVIDIA Tesla T4 (16GB)
    arch: sm_75
    units: 40
    memory_gb: 16
    bandwidth: 320
    l2_mib: 4
    peaks: {fp32: 8.1, fp16: 65, int8: 130}
    source: [lightning, report]
  RTX-4090:
    name: NVIDIA GeForce RTX 4090 (24GB)
    aliases: ["4090"]
    arch: sm_89
    units: 128
    memory_gb: 24
    bandwidth: 1008
    l2_mib: 72
    peaks: {fp64: 1.3, fp32: 82.6, tf32: 82.6, fp16: 165.2, bf16: 165.2, fp8: 330.3, int8: 660.6}
    source: [white-paper, report]
    note: &geforce FP16 and FP8 are twice as fast with FP16 accumulation.
  RTX-5090:
    name: NVIDIA GeForce RTX 5090 (32GB)
    aliases: ["5090"]
    arch: sm_120
    units: 170
    memory_gb: 32
    bandwidth: 1792
    l2_mib: 96
    peaks: {fp64: 1.6, fp32: 104.8, tf32: 104.8, fp16: 209.5, bf16: 209.5, fp8: 419, int8: 838, fp4: 1676}
    source: [white-paper, report]
    unconfirmed: [fp64]
    note: *geforce

  MI100:
    name: AMD Instinct MI100 (32GB)
    arch: gfx908
    units: 120
    memory_gb: 32
    bandwidth: 1229
    l1_kib: 16
    l2_mib: 8
    peaks: {fp64: 11.5, fp32: 46.1, fp16: 184.6, bf16: 92.3, int8: 184.6}
    source: [rocm]
  MI210:
    name: AMD Instinct MI210 (64GB)
    arch: gfx90a
    units: 104
    memory_gb: 64
    bandwidth: 1638
    l1_kib: 16
    l2_mib: 8
    peaks: {fp64: 45.3, fp32: 45.3, fp16: 181.0, bf16: 181.0, int8: 181.0}
    source: [rocm, computed]
  MI250-GCD:
    like: MI210
    name: AMD Instinct MI250, one of its two dies
    source: [rocm, computed]
  MI250:
    like: MI210
    name: AMD Instinct MI250 (128GB)
    units: 208
    memory_gb: 128
    bandwidth: 3277
    l2_mib: 16
    peaks: {fp64: 90.5, fp32: 90.5, fp16: 362.1, bf16: 362.1, int8: 362.1}
    device: MI250-GCD
    source: [rocm]
  MI250X-GCD:
    like: MI210
    name: AMD Instinct MI250X, one of its two dies
    aliases: [MI250X/MI250]
    units: 110
    peaks: {fp64: 47.9, fp32: 47.9, fp16: 191.5, bf16: 191.5, int8: 191.5}
    source: [rocm, computed]
    note: The driver may call an MI250 "MI250X/MI250" too. For that one, name MI250-GCD.
  MI250X:
    like: MI250
    name: AMD Instinct MI250X (128GB)
    units: 220
    peaks: {fp64: 95.7, fp32: 95.7, fp16: 383.0, bf16: 383.0, int8: 383.0}
    device: MI250X-GCD
    source: [rocm, computed]
  MI300X:
    name: AMD Instinct MI300X (192GB)
    arch: gfx942
    units: 304
    memory_gb: 192
    bandwidth: 5300
    l1_kib: 32
    l2_mib: 32
    l3_mib: 256
    peaks: {fp64: 163.4, fp32: 163.4, tf32: 653.7, fp16: 1307.4, bf16: 1307.4, fp8: 2614.9, int8: 2614.9}
    source: [rocm]
  MI300A:
    like: MI300X
    name: AMD Instinct MI300A (128GB)
    units: 228
    memory_gb: 128
    l2_mib: 24
    peaks: {fp64: 122.6, fp32: 122.6, tf32: 490.3, fp16: 980.6, bf16: 980.6, fp8: 1961.2, int8: 1961.2}
    source: [rocm, computed]
  MI325X:
    like: MI300X
    name: AMD Instinct MI325X (256GB)
    memory_gb: 256
    bandwidth: 6000
    source: [rocm, computed]
    unconfirmed: [bandwidth]
  MI355X:
    name: AMD Instinct MI355X (288GB)
    arch: gfx950
    units: 256
    memory_gb: 288
    bandwidth: 8000
    l1_kib: 32
    l2_mib: 32
    l3_mib: 256
    peaks: {fp64: 78.6, fp32: 157.3, fp16: 2516.6, bf16: 2516.6, fp8: 5033.2, int8: 5033.2, fp4: 10066}
    source: [rocm, computed]
    unconfirmed: [bandwidth, peaks]
