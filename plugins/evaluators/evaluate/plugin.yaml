version: 1
name: evaluate
summary: Tells whether a kernel is right and whether it is faster, and keeps the runs
abi: "1.0"
interfaces: [wafer.view/1]
groups:
  runs: Look up saved evaluations
settings:
  - {name: evaluate.device, type: string, default: auto, help: The device to use without --device}
  - {name: evaluate.timeout, type: number, unit: seconds, above: 0, default: 60, help: "Seconds for one call, unless the problem says"}
  - {name: evaluate.compile_timeout, type: number, unit: seconds, above: 0, default: 600, help: Seconds for compiling}
  - {name: evaluate.margin, type: number, unit: percent, minimum: 0, default: 1, help: The percentage within which times are the same}
  - {name: evaluate.benchmark_seconds, type: number, unit: seconds, above: 0, default: 15, help: The most seconds to time one case for}
commands:
  - name: evaluate
    summary: Check a kernel against a reference, and time it
    description: >-
      A kernel in Python defines custom_kernel(data), and one in CUDA, HIP or C++ defines solve(...). The reference
      defines generate_input(...) and ref_kernel(data). KernelBench's Model and ModelNew work too. Files that you do not
      name are found in DIR or beside the kernel: kernel.*, reference.py, and test_cases.json or a GPU MODE task.yml.
    lead: 1
    effect: runs
    tool: {options: {watch: never, jsonl: never, keep: writes, compiler: shell, flags: shell}}
    timing: {gpus: one, unless: compile-only}
    examples:
      - wafer evaluate make-template my-kernel
      - wafer evaluate my-kernel --benchmark
      - wafer evaluate --impl new.py --against old.py
      - wafer evaluate gemm.cu --compile-only --arch sm_90
      - wafer evaluate kernelbench --impl new.py --reference 23_Softmax.py --set batch_size=8
    options:
      - {name: path, type: path, positional: true, value: DIR, help: "The problem's folder, or the kernel (default: here)"}
      - {name: impl, short: i, aliases: [implementation], type: path, value: FILE, help: The kernel}
      - {name: reference, type: path, value: FILE, help: The reference}
      - &test-cases {name: test-cases, type: path, value: FILE, help: "The cases: a JSON or YAML list of arguments for generate_input"}
      - {name: benchmark, short: b, type: flag, help: Also time the kernel against the reference}
      - {name: profile, type: flag, help: "Also profile one call of a kernel that passes, and say what to look at"}
      - &against {name: against, type: path, value: FILE, help: "Time it against another version of the kernel, or against torch.compile"}
      - &case {name: case, type: string, repeated: true, help: "Only this case, by name or index from 0; may be repeated"}
      - &set {name: set, type: string, repeated: true, value: NAME=VALUE, help: "Replace a parameter of each case, or a global of a KernelBench problem"}
      - &output {name: output, short: o, type: path, value: PATH, help: "Save it as .json, .md, .html, .txt or .csv, or a folder of CSV files"}
      - {name: watch, short: w, type: flag, help: Evaluate again whenever one of the files is saved}
      - &target {name: target, short: t, type: string, setting: default_target, value: NAME, help: Where to run}
      - {name: pool, short: p, type: string, value: NAME, help: Run on the first free target of this pool}
      - &upload {name: upload, type: path, repeated: true, value: PATH, help: A file or folder that the problem needs on the target too}
      - &queue-timeout {name: queue-timeout, type: number, unit: seconds, minimum: 0, value: SECONDS, help: "How long to wait for a free GPU (default: 1800)"}
      - &device {name: device, type: string, setting: evaluate.device, help: "auto, cpu, cuda (which covers ROCm) or cuda:N"}
      - &gpu-id {name: gpu-id, type: integer, minimum: 0, value: N, help: "The same as --device cuda:N"}
      - &precision
        name: precision
        type: choice
        choices: [fp32, tf32, fp16, bf16, fp8]
        value: TYPE
        help: Allow the error of narrower arithmetic than the output's
      - &rtol {name: rtol, type: number, minimum: 0, value: X, help: "The relative tolerance (default: by the output's type)"}
      - &atol {name: atol, type: number, minimum: 0, value: X, help: "The absolute tolerance (default: rtol times the output's scale)"}
      - &seed {name: seed, type: integer, minimum: 0, value: N, help: "Draw the inputs of an earlier run, in place of secret ones"}
      - &rounds {name: rounds, type: integer, minimum: 1, value: N, help: "Inputs to check for each case before any timing (default: 3 to 20)"}
      - &timeout {name: timeout, type: number, unit: seconds, above: 0, value: SECONDS, help: "The limit for one call (default: the problem's, or 60)"}
      - &compile-timeout {name: compile-timeout, type: number, unit: seconds, above: 0, setting: evaluate.compile_timeout, value: SECONDS, help: The limit for compiling}
      - {name: hardware, aliases: [gpu], type: string, value: NAME, help: "The GPU for the roofline (default: the one in use)"}
      - &margin {name: margin, type: number, unit: percent, minimum: 0, setting: evaluate.margin, value: PERCENT, help: Times this close count as the same}
      - &resolution {name: resolution, type: number, unit: percent, above: 0, value: PERCENT, help: Keep timing until each interval is within this much either way}
      - &benchmark-seconds
        name: benchmark-seconds
        type: number
        above: 0
        setting: evaluate.benchmark_seconds
        unit: seconds
        value: SECONDS
        help: The longest to time one case for
      - {name: compile-only, type: flag, help: "Only compile, and show registers, spills and shared memory; needs no GPU"}
      - &arch {name: arch, type: string, repeated: true, help: "What to compile for, such as sm_90 or gfx942 (default: the device)"}
      - {name: keep, type: path, value: DIR, help: "With --compile-only, write the PTX or assembly into this folder"}
      - &include {name: include, short: I, type: path, repeated: true, value: DIR, help: A folder of headers}
      - &define {name: define, short: D, type: string, repeated: true, value: NAME=VALUE, help: A macro}
      - &flags {name: flags, aliases: [flag], type: string, repeated: true, help: 'More flags for the compiler, as in --flags="--use_fast_math -lcublas"'}
      - &compiler {name: compiler, type: string, value: PROGRAM, help: "The compiler on the target (default: nvcc, hipcc or c++)"}
      - &workspace {name: workspace-mib, type: number, above: 0, value: N, help: "The size of solve's workspace (default: 64)"}
      - &sanitize {name: sanitize, type: flag, help: "Also run it under compute-sanitizer, or for C++ under ASan and UBSan"}
      - name: sanitize-tool
        type: choice
        choices: [memcheck, racecheck, initcheck, synccheck]
        repeated: true
        value: TOOL
        help: The same with these tools of compute-sanitizer
      - {name: lenient-set, type: flag, help: "KernelBench: skip a --set whose global the problem lacks, as a batch does"}
      - {name: inputs, type: path, value: FILE, help: "KernelBench: take get_inputs and get_init_inputs from this file"}
      - &model-mode
        name: model-mode
        type: choice
        choices: [auto, train, eval, plain-eval]
        value: MODE
        help: "KernelBench: which statistics batch norm uses"
      - {name: stages, type: string, value: LIST, help: "How far to go: compile, correctness, benchmark or all"}
      - {name: jsonl, type: flag, help: "Print a line of JSON at the start, and one with the result"}
      - &no-warm {name: no-warm, type: flag, help: "Start Python afresh, and leave no process running"}
      - {name: evaluator, type: string, value: NAME, help: "The problem's format: gpumode, kernelbench or a plugin's (default: recognised)"}
      - {name: defensive, type: flag, help: "Changes nothing: the defences against cheating are always on"}
      - {name: backend, type: string, value: NAME, help: "Changes nothing: a kernel's language is found from its file"}
  - name: evaluate batch
    summary: Evaluate every solution in a folder, and rank them
    description: >-
      A solution is a file, at any depth, that defines custom_kernel, ModelNew or solve. Its reference is the nearest
      reference.py, or the KernelBench problem that its path names.
    effect: runs
    tool: {options: {compiler: shell, flags: shell}}
    timing: {gpus: one}
    examples:
      - wafer evaluate batch solutions --resume
      - wafer evaluate batch runs/my-model --from KernelBench --set batch_size=8
    options:
      - {name: path, type: path, positional: true, default: ., value: DIR, help: The folder of solutions}
      - {name: reference, type: path, value: FILE, help: The reference of all of them}
      - {name: from, type: path, value: DIR, help: A checkout of KernelBench to use in place of the download}
      - {name: resume, type: flag, help: Keep the last result of each solution whose files and options are unchanged}
      - {name: p, type: number, minimum: 0, repeated: true, value: X, help: "A speedup to give fast_p for (default: 0 to 2)"}
      - {name: no-benchmark, type: flag, help: Only check them}
      - {name: benchmark, short: b, type: flag, help: "Changes nothing: they are timed unless you pass --no-benchmark"}
      - *output
      - *test-cases
      - *against
      - *case
      - *set
      - *target
      - *upload
      - *queue-timeout
      - *device
      - *gpu-id
      - *precision
      - *rtol
      - *atol
      - *seed
      - *rounds
      - *timeout
      - *compile-timeout
      - *margin
      - *resolution
      - *benchmark-seconds
      - *arch
      - *include
      - *define
      - *flags
      - *compiler
      - *workspace
      - *sanitize
      - *model-mode
      - *no-warm
  - name: evaluate make-template
    summary: Write a kernel, a reference and test cases to start from
    effect: writes
    examples: [wafer evaluate make-template my-kernel, wafer evaluate make-template my-kernel --lang cuda]
    options:
      - {name: path, type: path, positional: true, default: ., value: DIR, help: The folder to write into}
      - {name: lang, type: choice, choices: [torch, triton, cuda, hip, cpp], default: torch, help: The kernel's language}
      - {name: force, short: f, type: flag, help: Replace files that exist}
      - {name: evaluator, type: string, default: gpumode, value: NAME, help: The problem's format}
  - name: runs list
    summary: List saved evaluations, newest first
    effect: reads
    examples: [wafer runs list --limit 5]
    options:
      - {name: limit, short: n, aliases: [top], type: integer, minimum: 1, default: 20, value: N, help: How many to show}
      - {name: kernel, short: k, type: path, value: PATH, help: Only those of this kernel or folder}
  - name: runs show
    summary: Show a saved evaluation
    effect: reads
    examples: [wafer runs show last --sources]
    options:
      - {name: id, type: path, positional: true, required: true, help: "A run's id or a part of it, 'last', a kernel or its folder, or a result saved with --json"}
      - &sources {name: sources, type: flag, help: Also show its files as they were}
  - name: runs last
    summary: Show the newest saved evaluation
    effect: reads
    examples: [wafer runs last --json]
    options: [*sources]
