version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatRows:
      by:
        - a
        - b
      fields:
        - text
output:
  path: out
