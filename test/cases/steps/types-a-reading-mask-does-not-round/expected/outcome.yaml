exit: 1
error:
  - "1.239"
