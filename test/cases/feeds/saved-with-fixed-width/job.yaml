version: 1
name: case
inputs:
  main:
    path: in.csv
    format: fixed
    fields:
      - name: id
        type: integer
        width: 3
      - name: name
        width: 5
        trim: right
steps:
  - selectValues:
      select:
        - id
        - name
output:
  path: out
