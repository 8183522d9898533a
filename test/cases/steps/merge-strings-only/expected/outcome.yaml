exit: 2
error:
  - integer
