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
        - name: id
          type: integer
          format: "0000"
        - name: amount
          type: decimal
          format: "#,##0.00"
          decimal: ","
          group: .
        - name: at
          type: date
          format: dd/MM/yyyy
output:
  path: out
  header: false
  separator: "\t"
  enclosure: ""
