exit: 1
error:
  - "1000"
