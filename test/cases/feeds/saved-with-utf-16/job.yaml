version: 1
name: case
inputs:
  main:
    path: in.csv
    encoding: utf-16
steps:
  - selectValues:
      select:
        - id
        - name
output:
  path: out
