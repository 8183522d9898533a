version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - selectValues:
      select:
        - last
output:
  path: out
