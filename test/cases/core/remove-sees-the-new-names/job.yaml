version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - selectValues:
      select:
        - name: id
          rename: key
        - first
      remove:
        - key
output:
  path: out
