exit: 2
error:
  - splitEvery
