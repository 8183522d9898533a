exit: 1
error:
  - in.csv
  - "3"
