version: 1
name: trace
summary: Summarises, queries and exports a trace of any format
abi: "0.1"
groups:
  trace: Summarise, query and export a GPU trace of any format
  nvidia: Profile on NVIDIA GPUs, and read the results
  nvidia perfetto: The same as 'wafer trace'
commands:
  - name: trace summary
    summary: Show where the time of a trace goes
    description: It reads PyTorch, JAX, Perfetto, Nsight Systems and ROCm traces, plain or compressed.
    effect: reads
    examples: [wafer trace summary trace.json.gz, wafer trace summary rocprof-output --top 30]
    options:
      - {name: file, type: path, positional: true, required: true, repeated: true, help: "A trace, or the folder or files of one run"}
      - {name: top, short: n, type: integer, minimum: 0, default: 10, value: N, help: "Rows to show in each table, or 0 for all"}
      - &target {name: target, short: t, type: string, value: NAME, help: Where nsys can export a .nsys-rep}
  - name: trace query
    summary: Run SQL on a trace
    description: With no SQL it opens a prompt, or reads a script from stdin. Times are in nanoseconds.
    effect: reads
    examples:
      - wafer trace query trace.json "SELECT name, sum(dur) FROM gpu_kernel GROUP BY 1 ORDER BY 2 DESC LIMIT 10"
      - wafer trace query profile.sqlite -f script.sql --format csv
    options: &query
      - &file {name: file, type: path, positional: true, required: true, help: "A trace, or the folder of one run"}
      - {name: sql, type: string, positional: true, help: One or more statements}
      - {name: sql-file, short: f, type: path, value: FILE, help: Read the SQL from this file}
      - {name: limit, type: integer, minimum: 1, default: 1000000, value: N, help: The most rows to give}
      - *target
  - name: trace tables
    summary: List the tables that a query can use
    effect: reads
    examples: [wafer trace tables trace.json]
    options: &tables
      - *file
      - {name: all, aliases: [tables], type: flag, help: Also list the empty ones}
      - {name: common, type: flag, help: "List only those with rows, as is the default"}
      - *target
  - name: trace schema
    summary: List the columns of a table
    effect: reads
    examples: [wafer trace schema trace.json gpu_kernel]
    options: &schema
      - *file
      - {name: table, type: string, positional: true, required: true, help: A table or view}
      - *target
  - name: trace export
    summary: Write a trace as JSON that the Perfetto UI opens
    effect: writes
    examples: [wafer trace export profile.sqlite -o profile.json.gz]
    options:
      - *file
      - {name: output, short: o, type: path, required: true, value: FILE, help: It is gzipped if it ends in .gz}
      - *target
  - {name: nvidia perfetto query, summary: Run SQL on a trace, effect: reads, options: *query,
     examples: [wafer nvidia perfetto query trace.json "SELECT count(*) FROM slice"]}
  - {name: nvidia perfetto tables, summary: List the tables that a query can use, effect: reads, options: *tables,
     examples: [wafer nvidia perfetto tables trace.json]}
  - {name: nvidia perfetto schema, summary: List the columns of a table, effect: reads, options: *schema,
     examples: [wafer nvidia perfetto schema trace.json slice]}
  - {name: nvidia perfetto check, summary: Say whether queries can run, effect: reads, examples: [wafer nvidia perfetto check]}
