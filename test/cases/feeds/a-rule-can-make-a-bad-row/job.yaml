version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - filter:
      field: kind
      in:
        - D
      otherwise: reject
output:
  path: out
onError: reject
