version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: n
        type: decimal
        format: "#,##0.00"
output:
  path: out
