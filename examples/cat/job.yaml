# cat: two systems' sales as one stream. Columns are matched by name, and the tills' whole quantities widen to decimals.
version: 1
name: cat

inputs:
  tills:
    path: incoming/tills/*.csv
    fields: [{ name: quantity, type: integer }]
    steps:
      - addFields: [{ name: channel, value: store }]
  web:
    path: incoming/web/*.jsonl
    fields: [{ name: qty, type: decimal }]
    steps:
      - selectValues: { meta: [{ name: qty, rename: quantity }] }
      - addFields: [{ name: channel, value: web }]

cat: { mode: union, typeConversion: numeric }

output: { path: out/sales }

triggers: { schedule: rate(1 day) }
