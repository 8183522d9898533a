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
        - name: text
          separator: " "
      mode: running
output:
  path: out
