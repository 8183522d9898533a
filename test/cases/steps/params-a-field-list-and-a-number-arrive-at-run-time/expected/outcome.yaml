args:
  - --params
  - p.json
  - --param
  - n=1
  - --param
  - tag=007
