version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: pos
        type: integer
steps:
  - concatRows:
      by:
        - id
      fields:
        - name: text
          target: all
          separator: "|"
          distinct: true
      orderBy:
        - pos
output:
  path: out
