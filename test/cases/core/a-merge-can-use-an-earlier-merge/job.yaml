version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - mergeColumns:
      target: name
      columns:
        - first
        - last
      removeSources: true
  - mergeColumns:
      target: label
      columns:
        - name
        - city
      separator: " - "
output:
  path: out
