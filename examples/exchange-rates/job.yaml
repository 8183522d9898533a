# Order lines in several currencies, priced in euros at the rate of each order's day.
# No rate is published at a weekend, so a line takes the latest rate that is not after its day.
version: 1
name: exchange-rates

inputs:
  lines:
    path: incoming/lines/*.csv
    fields:
      - { name: ordered_on, type: date, format: yyyy-MM-dd }
      - { name: quantity, type: integer }
      - { name: unit_price, type: decimal }

tables:
  rates:
    path: incoming/rates/*.csv
    fields:
      - { name: day, type: date, format: yyyy-MM-dd }
      - { name: euros_per_unit, type: decimal }

steps:
  - lookup:
      table: rates
      by: [currency]
      asOf: { ordered_on: day }
      fields: [{ name: euros_per_unit, rename: rate }, { name: day, rename: rate_day }]
      unmatched: reject # a line with no rate must not pass with no price
  - compute:
      - { name: euros, expression: "round(quantity * unit_price * rate, 2)", format: "0.00" }

output:
  path: out/priced-lines

triggers: { upload: lines }
