version: 1
name: bandwidth
summary: An example of a whole plugin
abi: "0.1"
commands:
  - name: bandwidth
    summary: Turn bytes and a time into a bandwidth
    effect: reads
    examples: [wafer bandwidth --bytes 1.34e8 --time-ms 0.06]
    options:
      - {name: bytes, type: number, required: true, minimum: 0, help: Bytes read and written}
      - {name: time-ms, type: number, required: true, above: 0, help: The kernel's time in milliseconds}
