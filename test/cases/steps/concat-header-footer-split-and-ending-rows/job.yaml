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
        - a
        - b
      header: true
      footer: true
      splitEvery: 2
      endingLine: END
output:
  path: out
