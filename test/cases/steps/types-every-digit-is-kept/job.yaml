version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: i
        type: integer
      - name: d
        type: decimal
output:
  path: out
