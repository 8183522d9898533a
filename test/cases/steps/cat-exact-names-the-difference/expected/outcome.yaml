exit: 1
error:
  - a.csv
  - b.csv
  - team
