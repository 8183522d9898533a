version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - selectValues:
      select:
        - citty
output:
  path: out
