exit: 1
error:
  - "2.6"
  - "3"
