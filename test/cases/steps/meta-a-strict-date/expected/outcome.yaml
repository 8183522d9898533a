exit: 1
error:
  - 2023-02-30
