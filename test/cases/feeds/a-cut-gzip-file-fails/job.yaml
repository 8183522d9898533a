version: 1
name: case
inputs:
  main:
    path: in.csv.gz
output:
  path: out
