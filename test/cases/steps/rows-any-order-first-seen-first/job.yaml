version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatRows:
      by:
        - id
      fields:
        - text
      first:
        - pos
      count: n
output:
  path: out
