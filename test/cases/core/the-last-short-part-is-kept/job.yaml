version: 1
name: case
inputs:
  main:
    path: in.csv
output:
  path: out
  splitEvery: 2
