version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: amount
        type: decimal
steps:
  - addFields:
      - name: kind
        value: D
output:
  path: out
  format: fixed
  fields:
    - name: kind
      length: 1
    - name: payee
      length: 6
    - name: amount
      length: 8
      fill: "0"
      impliedDecimals: 2
