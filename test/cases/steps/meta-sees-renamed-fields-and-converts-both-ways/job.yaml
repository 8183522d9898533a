version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - selectValues:
      select:
        - name: d
          rename: day
      meta:
        - name: day
          type: date
          format: dd.MM.yyyy
  - selectValues:
      meta:
        - name: day
          type: string
          format: d MMMM yyyy
          locale: de-DE
output:
  path: out
