version: 1
name: case
inputs:
  a:
    path: a.csv
  b:
    path: b.csv
    steps:
      - selectValues:
          meta:
            - name: team
              rename: last
output:
  path: out
cat: {}
