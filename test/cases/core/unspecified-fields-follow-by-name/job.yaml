version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - selectValues:
      select:
        - k
      includeUnspecified: true
output:
  path: out
