version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: t
        type: date
        format: yyyy-MM-dd HH:mm
        timeZone: America/New_York
steps:
  - selectValues:
      meta:
        - name: t
          timeZone: Asia/Tokyo
output:
  path: out
