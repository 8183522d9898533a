version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatFields:
      target: line
      removeSelected: true
      minimalWidth: true
      fields:
        - name: s
          length: 5
        - name: i
          type: integer
          length: 7
output:
  path: out
  header: false
  separator: "\t"
  enclosure: ""
