version: 1
name: case
inputs:
  main:
    path: in.csv
    leader:
      match: ^HDR,(.+)$
      fields:
        day: 1
steps:
  - selectValues:
      select:
        - id
        - day
output:
  path: out
