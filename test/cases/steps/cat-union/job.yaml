version: 1
name: case
inputs:
  a:
    path: a.csv
  b:
    path: b.csv
output:
  path: out
  nullText: "NULL"
cat:
  mode: union
