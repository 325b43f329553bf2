version: 1
name: gpumode
summary: Describes problems in the GPU MODE format, with task.yml or test_cases.json
abi: "0.1"
interfaces: [wafer.evaluator/1]
