exit: 1
error:
  - extra
