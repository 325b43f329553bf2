version: 1
name: evaluate
summary: Tells whether a kernel is right and whether it is faster, and keeps the runs
abi: "0.1"
groups:
  runs: Look up saved evaluations
settings:
  - {name: evaluate.device, type: string, default: auto, help: The device to use without --device}
  - {name: evaluate.timeout, type: number, above: 0, default: 60, help: "Seconds for one call, unless the problem says"}
  - {name: evaluate.compile_timeout, type: number, above: 0, default: 600, help: Seconds for compiling}
  - {name: evaluate.margin, type: number, minimum: 0, default: 1, help: The percentage within which times are the same}
  - {name: evaluate.benchmark_seconds, type: number, above: 0, default: 15, help: The most seconds to time one case for}
commands:
  - name: evaluate
    summary: Check a kernel against a reference, and time it
    description: >-
      The kernel defines custom_kernel(data). The reference defines generate_input(...) and ref_kernel(data).
      Files that you do not name are found in DIR or beside the kernel: kernel.py or submission.py,
      reference.py, and test_cases.json or a GPU MODE task.yml.
    effect: runs
    examples:
      - wafer evaluate make-template my-kernel
      - wafer evaluate my-kernel --benchmark
      - wafer evaluate --impl new.py --against old.py
    options:
      - {name: path, type: path, positional: true, value: DIR, help: "The problem's folder, or the kernel (default: here)"}
      - {name: impl, short: i, aliases: [implementation], type: path, value: FILE, help: The kernel}
      - {name: reference, type: path, value: FILE, help: The reference}
      - {name: test-cases, type: path, value: FILE, help: "The cases: a JSON or YAML list of arguments for generate_input"}
      - {name: benchmark, short: b, type: flag, help: Also time the kernel against the reference}
      - {name: against, type: path, value: FILE, help: Time it against this other version of the kernel instead}
      - {name: case, type: string, repeated: true, help: "Only this case, by name or index from 0; may be repeated"}
      - {name: watch, short: w, type: flag, help: Evaluate again whenever one of the files is saved}
      - {name: target, short: t, type: string, setting: default_target, value: NAME, help: Where to run}
      - {name: upload, type: path, repeated: true, value: PATH, help: A file or folder that the problem needs on the target too}
      - {name: queue-timeout, type: number, minimum: 0, value: SECONDS, help: "How long to wait for a free GPU (default: 1800)"}
      - {name: device, type: string, setting: evaluate.device, help: "auto, cpu, cuda (which covers ROCm) or cuda:N"}
      - {name: gpu-id, type: integer, minimum: 0, value: N, help: "The same as --device cuda:N"}
      - name: precision
        type: choice
        choices: [fp32, tf32, fp16, bf16, fp8]
        value: TYPE
        help: Allow the error of narrower arithmetic than the output's
      - {name: rtol, type: number, minimum: 0, value: X, help: "The relative tolerance (default: by the output's type)"}
      - {name: atol, type: number, minimum: 0, value: X, help: "The absolute tolerance (default: rtol times the output's scale)"}
      - {name: seed, type: integer, minimum: 0, value: N, help: "Draw the inputs of an earlier run, in place of secret ones"}
      - {name: rounds, type: integer, minimum: 1, value: N, help: "Inputs to check for each case before any timing (default: 3 to 20)"}
      - {name: timeout, type: number, above: 0, value: SECONDS, help: "The limit for one call (default: the problem's, or 60)"}
      - {name: compile-timeout, type: number, above: 0, setting: evaluate.compile_timeout, value: SECONDS, help: The limit for compiling}
      - {name: margin, type: number, minimum: 0, setting: evaluate.margin, value: PERCENT, help: Times this close count as the same}
      - {name: resolution, type: number, above: 0, value: PERCENT, help: Keep timing until each interval is within this much either way}
      - name: benchmark-seconds
        type: number
        above: 0
        setting: evaluate.benchmark_seconds
        value: SECONDS
        help: The longest to time one case for
      - {name: no-warm, type: flag, help: "Start Python afresh, and leave no process running"}
      - {name: evaluator, type: string, value: NAME, help: "The problem's format, such as gpumode (default: recognised)"}
      - {name: defensive, type: flag, help: "Changes nothing: the defences against cheating are always on"}
  - name: evaluate make-template
    summary: Write a kernel, a reference and test cases to start from
    effect: writes
    examples: [wafer evaluate make-template my-kernel]
    options:
      - {name: path, type: path, positional: true, default: ., value: DIR, help: The folder to write into}
      - {name: force, short: f, type: flag, help: Replace files that exist}
      - {name: evaluator, type: string, default: gpumode, value: NAME, help: The problem's format}
  - name: runs list
    summary: List saved evaluations, newest first
    effect: reads
    examples: [wafer runs list --limit 5]
    options:
      - {name: limit, short: n, type: integer, minimum: 1, default: 20, value: N, help: How many to show}
  - name: runs show
    summary: Show a saved evaluation
    effect: reads
    examples: [wafer runs show last --sources]
    options:
      - {name: id, type: string, positional: true, required: true, help: "A run's id, a part that only it has, or 'last'"}
      - &sources {name: sources, type: flag, help: Also show its files as they were}
  - name: runs last
    summary: Show the newest saved evaluation
    effect: reads
    examples: [wafer runs last --json]
    options: [*sources]
