version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: id
    unknownColumns: fail
output:
  path: out
