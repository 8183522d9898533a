version: 1
name: case
inputs:
  main:
    path: in.csv
    encoding: windows-1252
steps:
  - selectValues:
      select:
        - id
        - name
output:
  path: out
