-- The GPU work that was launched inside the slices with a given name, by kernel and launch size.
CREATE PERFETTO TABLE call AS
SELECT id, ts, dur, track_id FROM slice s WHERE name = @NAME@ AND role IN ('operator', 'annotation')
  AND NOT EXISTS (SELECT 1 FROM ancestor_slice(s.id) a WHERE a.name = s.name);

CREATE PERFETTO TABLE launched AS
SELECT w.name, w.kind, w.ts, w.dur,
  json_array(extract_arg(w.arg_set_id, 'args.grid[0]'), extract_arg(w.arg_set_id, 'args.grid[1]'),
             extract_arg(w.arg_set_id, 'args.grid[2]')) AS grid,
  json_array(extract_arg(w.arg_set_id, 'args.block[0]'), extract_arg(w.arg_set_id, 'args.block[1]'),
             extract_arg(w.arg_set_id, 'args.block[2]')) AS block,
  coalesce(extract_arg(w.arg_set_id, 'args.registers per thread'), extract_arg(w.arg_set_id, 'args.vgprs')) AS registers,
  extract_arg(w.arg_set_id, 'args.shared memory') AS shared_bytes
FROM call
CROSS JOIN api_call l ON l.track_id = call.track_id AND l.ts >= call.ts AND l.ts < call.ts + call.dur
CROSS JOIN gpu_work w ON w.launch_id = l.id;

-- There is one row even with no work, for the number of calls.
SELECT (SELECT count(*) FROM call) AS calls, groups.*
FROM (SELECT 1) LEFT JOIN (
  SELECT name, kind, grid, block, registers, shared_bytes, count(*) AS launches, sum(max(dur, 0)) AS ns, min(ts) AS first
  FROM launched GROUP BY name, kind, grid, block, registers, shared_bytes) groups
ORDER BY ns DESC, first
