exit: 1
error:
  - José
