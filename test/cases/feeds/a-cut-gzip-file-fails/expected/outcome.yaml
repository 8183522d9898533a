exit: 1
error:
  - in.csv.gz
