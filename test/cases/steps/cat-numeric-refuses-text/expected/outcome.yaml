exit: 1
error:
  - integer
  - string
