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
output:
  path: out
cat:
  typeConversion: unrestricted
