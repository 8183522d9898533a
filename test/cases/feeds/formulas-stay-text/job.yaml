version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: amount
        type: decimal
output:
  path: out
  escapeFormulas: true
