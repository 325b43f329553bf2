-- The operators inside the shortest range with a given name, in order, each with the time that is not its children's.
-- Those that are left out only keep PyTorch's books.
WITH call AS (SELECT id, depth FROM annotation WHERE name = @NAME@ ORDER BY dur LIMIT 1)
SELECT op.name, op.depth - call.depth - 1 AS depth, op.dur AS ns,
  op.dur - (SELECT ifnull(sum(dur), 0) FROM operator child WHERE child.parent_id = op.id) AS self_ns
FROM call CROSS JOIN descendant_slice(call.id) op
WHERE op.role = 'operator' AND op.name NOT IN ('aten::resolve_conj', 'aten::resolve_neg', 'aten::as_strided')
ORDER BY op.id LIMIT 1000
