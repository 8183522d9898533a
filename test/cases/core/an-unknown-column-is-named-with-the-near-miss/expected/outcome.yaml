exit: 2
error:
  - citty
  - city
