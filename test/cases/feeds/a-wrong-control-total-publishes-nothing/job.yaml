version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: amount
        type: decimal
    skipLines: 1
    trailer:
      match: ^TRL,(\d+),([\d.]+)$
      count: 1
      sums:
        amount: 2
output:
  path: out
  splitEvery: 1
