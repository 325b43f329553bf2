version: 1
name: perfetto
summary: Reads Perfetto's protobuf traces, which rocprofv3 and rocprof-systems also write
abi: "0.1"
interfaces: [wafer.trace_reader/1]
