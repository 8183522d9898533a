version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatFields:
      target: line
      removeSelected: true
      header: true
  - concatRows:
      fields:
        - name: line
          separator: "\r\n"
output:
  path: out
  header: false
  separator: "\t"
  enclosure: ""
