version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: n
        type: integer
steps:
  - mergeColumns:
      target: m
      columns:
        - a
        - n
output:
  path: out
