version: 1
name: case
inputs:
  main:
    path: in.csv
steps:
  - concatFields:
      target: line_${tag}
      removeSelected: true
      fields: ${cols}
output:
  path: out
  splitEvery: ${n}
params:
  cols: null
  n: 100
  tag: x
