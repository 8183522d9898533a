# Approved supplier payments become a bank's fixed-width file: every record has 80 bytes of ASCII.
version: 1
name: bank-payments
dates:
  day: { format: yyyyMMdd, timeZone: Europe/London }

inputs:
  payments:
    path: incoming/payments/*.csv
    fields:
      - { name: amount, type: decimal, group: "," }
      - { name: due, type: date, format: dd/MM/yyyy }

steps:
  - replace:
      - { name: status, trim: both, case: lower }
      - { name: payee, trim: both, case: upper }
      - { name: sort_code, pattern: "[- ]", with: "" }
      - { name: account, trim: both }
      - { name: reference, trim: both }
  # A row that breaks a rule fails the run, so no payment is left out because of a typing slip.
  - label: known status
    filter: { field: status, in: [approved, on hold], otherwise: reject }
  - filter: { field: status, equals: approved }
  - label: fit to pay
    filter:
      all:
        - { field: payee, matches: "^[ -~]+$" }
        - { field: sort_code, matches: '^\d{6}$' }
        - { field: account, matches: '^\d{6,8}$' }
        - { field: amount, greaterThan: 0 }
      otherwise: reject
  - addFields:
      - { name: record_type, value: D }
      - { name: sequence, from: rowNumber }
      - { name: currency, value: GBP }

output:
  path: out/payments
  name: "{source}.txt"
  format: fixed
  whenEmpty: none
  encoding: ascii
  lineEnding: crlf
  recordLength: 80
  leader: "HHARBOURLINE LTD   ${day}{part:000}"
  fields:
    - { name: record_type, length: 1 }
    - { name: sequence, length: 5, fill: "0" }
    - { name: sort_code, length: 6 }
    - { name: account, length: 8, align: right, fill: "0" }
    # A name may be cut, and the manifest counts the cuts. An amount that does not fit fails the run.
    - { name: payee, length: 24, truncate: true }
    - { name: amount, length: 10, fill: "0", impliedDecimals: 2 }
    - { name: currency, length: 3 }
    - { name: due, length: 8, format: yyyyMMdd }
    - { name: reference, length: 15 }
  trailer: "T{rows:000000}{sum(amount):0000000000000}"

triggers: { upload: payments }
