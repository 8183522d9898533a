exit: 2
error:
  - id
