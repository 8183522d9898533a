version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - selectValues:
      meta:
        - name: d
          type: date
          format: yyyy-MM-dd
output:
  path: out
