version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatFields:
      target: line
      removeSelected: true
      separator: ","
      fields:
        - name: n
          type: number
          format: ¤#,##0.00
          currency: £
        - v
output:
  path: out
  header: false
  separator: "\t"
  enclosure: ""
