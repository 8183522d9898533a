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
        - name: s
          length: 4
        - name: t
          length: 2
        - name: i
          type: integer
          length: 7
        - name: n
          type: number
          length: 5
          precision: 2
        - name: d
          type: date
          length: 4
output:
  path: out
  header: false
  separator: "\t"
  enclosure: ""
