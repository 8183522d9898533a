version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatFields:
      target: line
      removeSelected: true
      fastDump: true
      fields:
        - name: a
          length: 9
        - name: n
          type: integer
          format: "000"
output:
  path: out
  header: false
  separator: "\t"
  enclosure: ""
