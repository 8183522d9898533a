exit: 1
error:
  - 12,50
  - decimal
