version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - selectValues:
      select:
        - city
        - name: id
          rename: key
        - name: id
          rename: copy
output:
  path: out
