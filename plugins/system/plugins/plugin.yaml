version: 1
name: plugins
summary: Shows which plugins there are
abi: "0.1"
groups:
  plugins: Show which plugins there are
commands:
  - name: plugins list
    summary: List the plugins, and say why any cannot be used
    description: WAFER_PLUGIN_PATH adds folders to search, separated by colons.
    effect: reads
    examples: [wafer plugins list]
