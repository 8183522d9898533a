version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - selectValues:
      meta:
        - name: n
          type: integer
          lenient: true
output:
  path: out
