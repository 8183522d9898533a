version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - mergeColumns:
      target: n
      columns:
        - first
        - last
      separator: ------
output:
  path: out
