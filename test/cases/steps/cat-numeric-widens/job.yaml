version: 1
name: case
inputs:
  a:
    path: a.csv
    fields:
      - name: n
        type: integer
  b:
    path: b.csv
    fields:
      - name: n
        type: number
output:
  path: out
cat: {}
