version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatFields:
      target: line
      removeSelected: true
output:
  path: out
