exit: 2
error:
  - separator
