# A card acquirer's settlement file: a header record, fixed-width details, and a trailer with their count and total.
# Nothing is published unless both agree with the details.
version: 1
name: inbound-feed

inputs:
  settlement:
    path: incoming/settlements/*.dat
    format: fixed
    leader: { match: '^H(\w+) +(\d{8}) *$', fields: { merchant: 1, settled_on: 2 } }
    trailer: { match: '^T(\d{6})([-\d]\d{11}) *$', count: 1, sums: { amount: 2 } }
    fields:
      - { name: record_type, width: 1 }
      - { name: transaction, width: 10 }
      - { name: paid_at, width: 14, type: date, format: yyyyMMddHHmmss, timeZone: Europe/Amsterdam }
      - { name: amount, width: 9, type: decimal, impliedDecimals: 2 }
      - { name: store, width: 16, trim: right }

steps:
  - label: only detail records
    filter: { field: record_type, equals: D, otherwise: reject }

output:
  path: out/settlements
  fields:
    - merchant
    - settled_on
    - transaction
    - { name: paid_at, format: "yyyy-MM-dd'T'HH:mm:ssXXX" }
    - { name: amount, format: "0.00" }
    - store

triggers: { upload: settlement }
