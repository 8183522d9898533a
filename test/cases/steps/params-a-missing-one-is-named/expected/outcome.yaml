exit: 2
error:
  - cols
