version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatFields:
      target: line
      removeSelected: true
      rightPad: true
      fields:
        - name: a
          length: 3
        - name: n
          type: integer
          format: "0"
          length: 3
        - z
output:
  path: out
  header: false
  separator: "\t"
  enclosure: ""
