version: 1
name: case
inputs:
  main:
    path: in.jsonl
steps:
  - selectValues:
      select:
        - id
        - name
output:
  path: out
