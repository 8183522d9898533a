# selectValues: pick, order, rename and drop columns, and convert a German export's text to types and back.
version: 1
name: select-values

inputs:
  staff:
    path: incoming/staff/*.csv

steps:
  - selectValues:
      select:
        - { name: Personalnummer, rename: id }
        - { name: Name, rename: name }
      includeUnspecified: true
      remove: [IBAN]
      meta:
        - { name: id, type: integer }
        - { name: Aktiv, rename: active, type: boolean }
        - { name: Eintritt, rename: hired, type: date, format: d. MMMM yyyy, locale: de-DE }
        - { name: Gehalt, rename: salary, type: decimal, format: "#,##0.00", decimal: ",", group: "." }
  # A column is written by the mask that read it, until a step gives it another.
  - selectValues:
      meta:
        - { name: hired, format: yyyy-MM-dd }
        - { name: salary, format: "0.00", decimal: "." }

output: { path: out/staff }

triggers: { upload: staff }
