exit: 1
error:
  - 東京
