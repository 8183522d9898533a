exit: 1
error:
  - sorted
  - "3"
