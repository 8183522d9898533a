exit: 1
error:
  - integer
  - number
