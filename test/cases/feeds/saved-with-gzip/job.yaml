version: 1
name: case
inputs:
  main:
    path: in.csv.gz
steps:
  - selectValues:
      select:
        - id
        - name
output:
  path: out
