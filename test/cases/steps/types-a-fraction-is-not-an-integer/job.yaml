version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: n
        type: integer
output:
  path: out
