exit: 1
error:
  - in.csv
  - "7"
