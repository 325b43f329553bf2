version: 1
name: local
summary: Runs jobs on this machine
abi: "0.1"
interfaces: [wafer.target/1]
settings:
  - name: python
    type: path
    variable: WAFER_PYTHON
    personal: true
    help: The Python to use on this machine, in place of the first that has PyTorch
  - {name: default_target, type: string, default: local, personal: true, help: Where to run without --target}
  - {name: targets.*.type, type: string, default: local, personal: true, help: The plugin that reaches the target}
  - {name: targets.*.python, type: path, personal: true, help: The Python to use on the target}
  - name: targets.*.gpu_ids
    type: string
    personal: true
    help: The GPUs that the target may use, such as 0,1. With this set, finding none is an error
