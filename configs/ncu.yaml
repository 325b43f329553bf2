# What Wafer knows of Nsight Compute's metrics. Entries in ncu.yaml in the config folder come before these.
version: 1

# Each figure, and the metrics that give it on one chip or version or another. The first that was collected is used.
figures:
  duration_ns: [gpu__time_duration.sum]
  compute_pct: [sm__throughput.avg.pct_of_peak_sustained_elapsed]
  memory_pct: [gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed]
  dram_pct: [gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed, dram__throughput.avg.pct_of_peak_sustained_elapsed]
  l1_pct: [l1tex__throughput.avg.pct_of_peak_sustained_active]
  l2_pct: [lts__throughput.avg.pct_of_peak_sustained_elapsed]
  l1_hit_pct: [l1tex__t_sector_hit_rate.pct]
  l2_hit_pct: [lts__t_sector_hit_rate.pct]
  dram_read_bytes: [dram__bytes_read.sum, dram__bytes_op_read.sum]
  dram_write_bytes: [dram__bytes_write.sum, dram__bytes_op_write.sum]
  achieved_occupancy_pct: [sm__warps_active.avg.pct_of_peak_sustained_active]
  theoretical_occupancy_pct: [sm__maximum_warps_per_active_cycle_pct]

  registers: [launch__registers_per_thread]
  static_shared_bytes: [launch__shared_mem_per_block_static]
  dynamic_shared_bytes: [launch__shared_mem_per_block_dynamic]
  carve_out_bytes: [launch__shared_mem_config_size]
  waves: [launch__waves_per_multiprocessor]
  sms: [launch__sm_count, device__attribute_multiprocessor_count]
  major: [device__attribute_compute_capability_major]
  minor: [device__attribute_compute_capability_minor]
  sm_warps: [device__attribute_max_warps_per_multiprocessor]
  sm_blocks: [device__attribute_max_blocks_per_multiprocessor]
  sm_registers: [device__attribute_max_registers_per_multiprocessor]
  sm_shared_bytes: [device__attribute_max_shared_memory_per_multiprocessor]
  reserved_shared_bytes: [launch__shared_mem_per_block_driver, device__attribute_reserved_shared_memory_per_block]

  instructions: [smsp__inst_executed.sum, inst_executed]
  issue_pct: [sm__issue_active.avg.pct_of_peak_sustained_elapsed]
  active_threads: [smsp__thread_inst_executed_per_inst_executed.ratio]
  global_sectors: [memory_l2_theoretical_sectors_global, memory_l2_sectors_global]
  global_sectors_ideal: [memory_l2_theoretical_sectors_global_ideal, memory_l2_sectors_global_ideal]
  load_sectors: [l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum]
  load_requests: [l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum]
  store_sectors: [l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum]
  store_requests: [l1tex__t_requests_pipe_lsu_mem_global_op_st.sum]
  shared_passes: [memory_l1_wavefronts_shared, memory_l1_sectors_shared]
  shared_passes_ideal: [memory_l1_wavefronts_shared_ideal, memory_l1_sectors_shared_ideal]
  shared_wavefronts: [l1tex__data_pipe_lsu_wavefronts_mem_shared.sum]
  shared_conflicts: [l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum]
  shared_pct: [l1tex__data_pipe_lsu_wavefronts_mem_shared.sum.pct_of_peak_sustained_elapsed]
  local_loads: [sass__inst_executed_local_loads, smsp__sass_inst_executed_op_local_ld.sum, smsp__inst_executed_op_local_ld.sum]
  local_stores: [sass__inst_executed_local_stores, smsp__sass_inst_executed_op_local_st.sum, smsp__inst_executed_op_local_st.sum]
  local_load_sectors: [l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum]
  local_store_sectors: [l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum]

  fma_pipe_pct: [sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed]
  fp64_pipe_pct:
    - sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed
    - sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active
    - sm__inst_executed_pipe_fp64.avg.pct_of_peak_sustained_active
  tensor_pipe_pct:
    - sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed
    - sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active
    - sm__pipe_tensor_op_hmma_cycles_active.avg.pct_of_peak_sustained_active
    - sm__pipe_tensor_subpipe_hmma_cycles_active.avg.pct_of_peak_sustained_active
    - sm__inst_executed_pipe_tensor_op_hmma.avg.pct_of_peak_sustained_active
    - sm__inst_executed_pipe_tensor_subpipe_hmma.avg.pct_of_peak_sustained_active

  # For the roofline: operations per cycle, and the clocks.
  fp32_add: [smsp__sass_thread_inst_executed_op_fadd_pred_on.sum.per_cycle_elapsed]
  fp32_mul: [smsp__sass_thread_inst_executed_op_fmul_pred_on.sum.per_cycle_elapsed]
  fp32_fma: [smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed]
  fp32_peak: [sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained]
  fp64_add: [smsp__sass_thread_inst_executed_op_dadd_pred_on.sum.per_cycle_elapsed]
  fp64_mul: [smsp__sass_thread_inst_executed_op_dmul_pred_on.sum.per_cycle_elapsed]
  fp64_fma: [smsp__sass_thread_inst_executed_op_dfma_pred_on.sum.per_cycle_elapsed]
  fp64_peak: [sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained]
  sm_hz: [smsp__cycles_elapsed.avg.per_second, sm__cycles_elapsed.avg.per_second]
  dram_hz: [dram__cycles_elapsed.avg.per_second]
  dram_bytes_per_second: [dram__bytes.sum.per_second]
  dram_peak_per_cycle: [dram__bytes.sum.peak_sustained]

# A report has no units. The first pattern that matches a metric's name gives its unit.
units:
  - ["*pct*", "%"]
  - ["*cycles_elapsed.*per_second", "cycle/s"]
  - ["*bytes*per_second", "byte/s"]
  - ["*sectors*per_second", "sector/s"]
  - ["*per_second", "1/s"]
  - ["*__warps_*per_cycle*", warp]
  - ["*__maximum_warps*", warp]
  - ["*per_cycle*", "1/cycle"]
  - ["*peak_sustained", "1/cycle"]
  - ["device__*", ""]
  - ["*time_duration*", ns]
  - ["launch__registers_per_thread*", register/thread]
  - ["launch__shared_mem_per_block*", byte/block]
  - ["launch__shared_mem_config_size", byte]
  - ["launch__occupancy_limit_*", block]
  - ["launch__thread_count", thread]
  - ["launch__*", ""]
  - ["*_per_issue_active.ratio", inst]
  - ["*warp_latency*", cycle]
  - ["*.ratio", ""]
  - ["*bytes*", byte]
  - ["*sectors*", sector]
  - ["*requests*", request]
  - ["*cycles*", cycle]
  - ["*inst_executed*", inst]
  - ["*inst_issued*", inst]

# The units of the chip, by the start of their metrics' names: what to call one, and what to do when it is the limit.
parts:
  - {prefix: dram__, name: DRAM, advice: &dram "Only moving fewer bytes will help: fuse it with its neighbours, or use a narrower type."}
  - {prefix: fbpa__, name: DRAM, advice: *dram}
  - {prefix: lts__d_atomic, name: the L2 cache's atomic units, advice: "Combine values within a warp or a block before each atomic operation."}
  - {prefix: lt, name: the L2 cache, advice: "Reuse more data within a block, through shared memory or larger tiles."}
  - {prefix: l1tex__, name: the L1 cache and shared memory, advice: &l1 "Make fewer and wider accesses, keep more in registers, and look for bank conflicts and uncoalesced accesses."}
  - {prefix: sm__inst_executed_pipe_lsu, name: the load and store unit, advice: *l1}
  - {prefix: sm__mio, name: the load and store unit, advice: *l1}
  - {prefix: sm__pipe_tensor, name: the tensor cores, advice: "Only a narrower type, sparsity or less arithmetic will help."}
  - {prefix: sm__pipe_fp64, name: the FP64 pipe, advice: "Use FP32 where its precision will do, or do less arithmetic."}
  - {prefix: sm__pipe_fma, name: the FMA pipe, advice: "Do less arithmetic, or move it to the tensor cores."}
  - {prefix: sm__pipe_alu, name: the integer and logic pipe, advice: "Simplify the index arithmetic: hoist it out of loops, and keep it to 32 bits."}
  - {prefix: sm__inst_executed_pipe_xu, name: the special function unit, advice: "Do fewer divisions, transcendental functions and conversions."}
  - {prefix: sm__i, name: the issue of instructions, advice: "Run fewer instructions: widen the accesses, unroll, and hoist work out of loops."}
  - {prefix: "", name: its busiest unit, advice: "Only doing less of that work will help."}

# Why a warp cannot issue, and what to do if that is most of its time.
stalls:
  long_scoreboard: {means: waiting for global or local memory, advice: "Keep more loads in flight: widen them, unroll, or fetch the next tile early. Or reuse the data from shared memory."}
  short_scoreboard: {means: waiting for shared memory or a special function, advice: "Load from shared memory earlier or less often, and look for bank conflicts."}
  barrier: {means: waiting at a barrier, advice: "Give the warps of a block equal work, synchronise less often, or use smaller blocks so that others run meanwhile."}
  membar: {means: waiting at a memory fence, advice: "Use fewer fences, or ones of a narrower scope."}
  lg_throttle: {means: queueing to reach global or local memory, advice: "Make fewer and wider accesses, such as with float4."}
  mio_throttle: {means: queueing to reach shared memory or a special function, advice: "Make fewer and wider accesses to shared memory, and keep more in registers."}
  tex_throttle: {means: queueing for the texture pipe, advice: "Fetch less through textures. On a GPU for graphics, FP64 arithmetic queues here too."}
  math_pipe_throttle: {means: queueing for a busy arithmetic pipe, advice: "Spread the arithmetic over more pipes, or do less of it."}
  wait: {means: waiting for the result of the instruction before, advice: "Give each thread independent work, by unrolling or with several accumulators."}
  no_instruction: {means: waiting for an instruction to be fetched, advice: "Unroll less, so that the loop fits the instruction cache. In a very short kernel, give each thread more work."}
  imc_miss: {means: waiting for constant memory, advice: "Have the threads of a warp read the same constant. In a very short kernel this is only the start: give each thread more work."}
  branch_resolving: {means: waiting for a branch, advice: "Unroll the hot loop, and replace short branches with selection."}
  drain: {means: waiting for its stores before it exits, advice: "Give each thread more elements, and store them in wider pieces."}
  sleeping: {means: asleep or yielding, advice: "Shorten the sleeps of its polling loop."}
  gmma: {means: waiting for a warpgroup's matrix product, advice: "Overlap other work with the product, by more stages or a second warpgroup."}

# The rules whose results a report stores, and the finding of ours that says the same. One that only restates the
# overview is `overview`.
rules:
  SOLBottleneck: overview
  IssueSlotUtilization: overview
  HighPipeUtilization: overview
  PCSamplingData: overview
  UncoalescedGlobalAccess: uncoalesced
  MemoryCacheAccessPattern: uncoalesced
  UncoalescedSharedAccess: bank_conflicts
  SharedMemoryConflicts: bank_conflicts
  Occupancy: occupancy
  TheoreticalOccupancy: occupancy
  AchievedOccupancy: imbalance
  LocalMemoryUsage: spills
  ThreadDivergence: divergence
  LaunchConfiguration: grid
  CPIStall: stall

# What ncu says when it fails, why, and the way out.
failures:
  - says: ERR_NVGPUCTRPERM
    cause: the driver does not let this user read the GPU's counters
    remedy: "Run as root, start the container with --cap-add=SYS_ADMIN, or load the driver with NVreg_RestrictProfilingToAdminUsers=0. Inside a rented pod none of that is possible: take a trace there, with 'wafer nvidia nsys profile'."
  - says: driver resource was unavailable
    cause: another program holds the GPU's counters
    remedy: "Stop the other profiler, or pause DCGM with 'dcgmi profile --pause'."
  - says: lock file
    cause: ncu's lock file belongs to another user
    remedy: Set TMPDIR to a folder of your own, with --env TMPDIR=DIR.
  - says: Could not deploy stock
    cause: ncu cannot write into the home folder
    remedy: Set HOME to a folder that can be written, with --env HOME=DIR.
  - says: connect to the CUDA driver
    cause: there is no NVIDIA driver, or only the toolkit's stub of libcuda
    remedy: "Check nvidia-smi there, and take any 'stubs' folder out of LD_LIBRARY_PATH."
  - says: clock
    cause: ncu cannot lock the GPU's clocks, as is so under MIG
    remedy: Pass --clock-control none.
