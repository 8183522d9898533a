version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - selectValues:
      meta:
        - name: n
          binaryToNormal: true
output:
  path: out
