# A database's change log becomes the table as it stands: each product's latest change, unless that deleted it.
# Every run reads the whole log, whose changes may come in any order, and more than once.
version: 1
name: latest-rows

inputs:
  changes:
    path: incoming/changes/*.jsonl
    fields:
      # As text, change 9 would come after change 10.
      - { name: sequence, type: integer }

steps:
  - filter:
      where: op IN ('insert', 'update', 'delete') AND sequence IS NOT NULL
      otherwise: reject
      message: "change {sequence} of {sku} needs a sequence and a known op, and has the op {op}"
  - dedupe: { by: [sku], orderBy: [sequence], keep: last }
  # Only now: with the deletes dropped first, a deleted product's last update would be kept.
  - filter: { where: op <> 'delete' }
  - compute:
      - { name: name, expression: "json_value(after, '$.name')" }
      - { name: price, expression: "CAST(json_value(after, '$.price') AS decimal)" }
  - selectValues: { select: [sku, name, price, changed_at] }
  - sort: { by: [sku] }

output: { path: out/products }

triggers: { schedule: "cron(0 3 * * ? *)" }
