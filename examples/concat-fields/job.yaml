# concatFields: one column that holds several, each under its own mask, enclosed where it needs to be.
version: 1
name: concat-fields

inputs:
  invoices:
    path: incoming/invoices/*.csv
    fields:
      - { name: invoice, type: integer }
      - { name: issued, type: date }
      - { name: total, type: decimal }

steps:
  - concatFields:
      target: remittance
      separator: ";"
      removeSelected: true
      fields:
        - { name: invoice, length: 6 }
        - { name: issued, format: dd.MM.yyyy }
        - { name: total, format: "#,##0.00", decimal: ",", group: "." }
        - { name: memo, nullText: "-" }

output: { path: out/remittances, format: jsonl }

triggers: { upload: invoices }
