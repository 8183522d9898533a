version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatFields:
      target: line
      removeSelected: true
      forceEnclosure: true
      enclosure: "'"
      header: true
output:
  path: out
  header: false
  separator: "\t"
  enclosure: ""
