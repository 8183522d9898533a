exit: 2
error:
  - splitEvry
