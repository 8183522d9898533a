version: 1
name: case
inputs:
  main:
    path: d/*.csv
    fields:
      - name: province
        aliases:
          - Province/State
          - Province_State
      - name: day
        type: date
        format:
          - yyyy-MM-dd
          - M/d/yyyy
steps:
  - addFields:
      - name: file
        from: sourceName
output:
  path: out
