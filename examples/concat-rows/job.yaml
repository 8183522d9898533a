# concatRows: a row for each order, with its items and its distinct warehouses. The export is sorted, so it streams.
version: 1
name: concat-rows
params: { mode: final } # or running, for a row per item with the text so far

inputs:
  items:
    path: incoming/items/*.csv
    fields: [{ name: order, type: integer }]

steps:
  - concatRows:
      by: [order]
      sorted: true
      mode: ${mode}
      first: [customer]
      fields:
        - { name: item, target: items, separator: " + " }
        - { name: warehouse, target: warehouses, separator: /, distinct: true }
      count: item_count

output: { path: out/orders }

triggers: { upload: items }
