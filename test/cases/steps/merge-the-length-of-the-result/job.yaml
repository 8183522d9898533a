version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: a
        length: 10
      - name: b
        length: 20
steps:
  - mergeColumns:
      target: known
      columns:
        - a
        - b
      separator: ", "
  - mergeColumns:
      target: capped
      columns:
        - a
        - b
      maxLength: 25
  - mergeColumns:
      target: open
      columns:
        - a
        - c
      separator: ""
  - selectValues:
      select:
        - known
        - capped
        - open
output:
  path: out
