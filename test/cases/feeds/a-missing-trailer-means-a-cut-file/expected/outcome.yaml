exit: 1
error:
  - trailer
