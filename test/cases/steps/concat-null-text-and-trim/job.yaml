version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatFields:
      target: line
      removeSelected: true
      fields:
        - name: a
          trim: both
        - name: b
          nullText: N/A
        - c
output:
  path: out
  header: false
  separator: "\t"
  enclosure: ""
