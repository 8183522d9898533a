version: 1
name: case
inputs:
  main:
    path: in.csv
    fields:
      - name: amount
        type: decimal
output:
  path: out
  splitEvery: 2
  leader: H,{part:00}
  trailer: T,{rows},{lines},{sum(amount):0.00}
