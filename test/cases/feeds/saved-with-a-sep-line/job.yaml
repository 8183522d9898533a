version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - selectValues:
      select:
        - id
        - name
output:
  path: out
