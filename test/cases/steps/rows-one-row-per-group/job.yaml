version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatRows:
      by:
        - id
        - name
      fields:
        - text
      sorted: true
output:
  path: out
