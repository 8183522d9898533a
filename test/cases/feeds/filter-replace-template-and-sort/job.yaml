version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: n
        type: integer
steps:
  - filter:
      field: n
      atLeast: 9
  - replace:
      - name: state
        trim: both
        case: upper
        map:
          NY: New York
        ifNull: "?"
  - addFields:
      - name: tag
        template: "{state}#{n:000}"
  - sort:
      by:
        - n
  - selectValues:
      select:
        - id
        - tag
output:
  path: out
