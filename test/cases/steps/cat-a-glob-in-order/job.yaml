version: 1
name: case
inputs:
  main:
    path: d/*.csv
output:
  path: out
