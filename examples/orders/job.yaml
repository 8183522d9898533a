# Each orders export that lands under incoming/eu/ becomes load files for a warehouse.
version: 1
name: orders
params: { region: eu }

inputs:
  orders:
    path: incoming/${region}/*.csv

steps:
  - mergeColumns: { target: customer, columns: [first_name, last_name], removeSources: true }
  - selectValues:
      select:
        - order_id
        - ordered_at
        - customer
        - { name: ship_city, rename: city }
        - product
        - quantity
        - amount

output:
  path: out/orders
  splitEvery: 10
  header: true
  footer: true

triggers: { upload: orders }
