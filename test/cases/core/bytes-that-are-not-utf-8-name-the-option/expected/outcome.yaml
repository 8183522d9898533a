exit: 1
error:
  - encoding
