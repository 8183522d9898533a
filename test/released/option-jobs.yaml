# Between them, these jobs give every option of the release. `given` holds the caller's parameters.
files:
  data/a.csv: { text: "id,name,city,amount\n1,Ada,Cork,10.50\n2,Bo,Ghent,7.25\n3,Cy,Cork,\n" }
  data/b.csv: { text: "id,name,city,amount\n4,Di,Oslo,1.00\n" }
  data/eu/20250309.csv: { text: "id,name\n1,Ada\n" }
  data/feed.txt: { text: "H north\nabout this file\nNo;Value\n1;'a\\'b'\n2;-\nT 5 3\n" }
  data/counted.csv: { text: "id\n1\nT 1\n" }
  data/fixed.dat: { text: "01Ada\n02Bo \n" }
  data/rows.jsonl: { text: "{\"id\":1,\"name\":\"Ada\"}\n" }
  data/typed.csv: { text: "s,i,n,d,b,t\n x ,1,1.5,\"€1.234,50\",true,9. März 2025\n" }

jobs:
  bare:
    inputs: &a { main: { path: a.csv } }
    output: &out { path: out }

  # The same job, so the same id.
  bare-with-defaults-given:
    $schema: job.schema.json
    version: 1
    name: bare
    params: {}
    dates: {}
    inputs:
      main:
        path: [a.csv]
        minFiles: 1
        enclosure: '"'
        skipEmptyRows: true
        encoding: utf-8
        fields: []
        unknownColumns: pass
        steps: []
    cat: { mode: exact, typeConversion: numeric }
    steps: []
    output:
      path: out
      manifests: _manifests
      onExisting: fail
      format: csv
      compression: none
      lineEnding: lf
      encoding: utf-8
      bom: false
      forceEnclosure: false
      disableEnclosureFix: false
      rightPad: false
      minimalWidth: false
      fastDump: false
      footer: false
      splitCounts: rows
      whenEmpty: part
      escapeFormulas: false
    onError: fail
    maxRejects: 1000
    triggers: { incremental: false }
    limits: { recordBytes: 16777216, columns: 10000, parts: 100000, inputs: 100000, memoryBytes: 134217728 }

  # These defaults are not in the schema: they are filled in later, and giving them changes the id.
  implied-output-given:
    name: bare
    inputs: *a
    output: { path: out, name: "{run}/part-{part}.csv", separator: ",", enclosure: '"', header: true }

  implied-input-given:
    inputs: { main: { path: a.csv, format: csv, separator: ",", header: true, skipLines: 0 } }
    output: *out
    triggers: { schedule: rate(1 day), timeZone: UTC }

  keys-in-reverse:
    limits: { memoryBytes: 67108864, inputs: 9, parts: 8, columns: 70, recordBytes: 65536 }
    triggers: { incremental: true, timeZone: Europe/Paris, schedule: cron(0 2 * * ? *) }
    maxRejects: 0
    onError: reject
    output: { splitEvery: 2, footer: true, path: out }
    steps:
      - { sort: { unique: true, by: [{ descending: true, name: id }] }, label: last first }
      - replace: [{ map: { Oslo: O, "2": two, Cork: C, "1": one }, name: city }]
    cat: { typeConversion: none, mode: intersection }
    inputs:
      zulu: { minFiles: 0, path: b.csv }
      alpha: { fields: [{ type: string, name: id }], path: [a.csv, b.*] }

  params-and-dates:
    given: { region: eu, day: "20250309", month: 2025-03-01, rows: 7 }
    params: { region: null, rows: 1, columns: [name, id], input: orders, note: "é $${kept}" }
    dates:
      day: { offset: -1d, format: yyyyMMdd, timeZone: Europe/Berlin }
      month: { format: yyyy-MM-dd, timeZone: UTC }
    inputs: { "${input}": { path: "${region}/${day}.csv" } }
    steps: [{ addFields: [{ name: note, value: "${note}" }] }]
    output: { path: "out/${month}", manifests: "runs/${month}", splitEvery: "${rows}", fields: "${columns}" }
    triggers: { upload: orders, inject: [note] }

  delimited-input:
    inputs:
      main:
        path: feed.txt
        format: csv
        separator: ";"
        enclosure: "'"
        escape: \
        skipLines: 2
        skipEmptyRows: false
        encoding: windows-1252
        unknownColumns: fail
        leader: { match: '^H (\w+)', fields: { region: 1 } }
        trailer: { match: '^T (\d+) (\d+)', counts: lines, sums: { id: 2 } }
        fields:
          - { name: id, aliases: ["No"], type: integer, optional: false }
          - { name: value, aliases: Value, nullIf: ["-"] }
          - { name: extra, nullIf: none, optional: true }
    output: *out

  several-inputs:
    inputs:
      fixed:
        path: fixed.dat
        format: fixed
        header: false
        fields: [{ name: id, width: 2 }, { name: name, width: 3, trim: right }]
        steps: [{ label: own step, filter: { field: id, notEquals: "00" } }]
      lines: { path: rows.jsonl, format: jsonl, unknownColumns: drop, fields: [id] }
      counted: { path: counted.csv, unknownColumns: warn, trailer: { match: '^T (\d+)', count: 1, counts: rows } }
      absent: { path: none/*.parquet, format: parquet, minFiles: 0 }
    cat: { mode: union, typeConversion: unrestricted }
    output: { path: out, format: jsonl, compression: gzip, redshiftManifest: "{run}/copy.manifest" }

  format-options:
    inputs:
      main:
        path: typed.csv
        fields: &typed
          - { name: s, type: string, trim: both, length: 5, maxLength: 9 }
          - { name: i, type: integer, lenient: true }
          - { name: n, type: number, format: ["0.0", "0"], rounding: half_up }
          - { name: d, type: decimal, format: "¤#,##0.00", decimal: ",", group: ., currency: €, precision: 2 }
          - { name: b, type: boolean, trim: none }
          - { name: t, type: date, format: d. MMMM yyyy, locale: de-DE, timeZone: Europe/Berlin, lenient: false }
    steps:
      - selectValues: { meta: *typed }
      - concatFields: { target: line, fields: *typed }
      - addFields:
          - { name: s2, value: " x", type: string, trim: left, length: 5, maxLength: 9 }
          - {
              name: d2,
              value: "€1.234,50",
              type: decimal,
              format: "¤#,##0.00",
              decimal: ",",
              group: .,
              currency: €,
              precision: 2,
            }
          - { name: c2, value: "150", type: decimal, impliedDecimals: 2, rounding: half_even, lenient: true }
          - { name: t2, value: 9. März 2025, type: date, format: d. MMMM yyyy, locale: de-DE, timeZone: Europe/Berlin }
    output: { path: out, fields: *typed }

  implied-decimals:
    inputs: { main: { path: a.csv, fields: &cents [{ name: id, type: decimal, impliedDecimals: 2 }] } }
    steps: [{ selectValues: { meta: *cents } }, { concatFields: { target: line, fields: *cents } }]
    output: { path: out, fields: *cents }

  roundings:
    inputs: { main: { path: a.csv, fields: [{ name: amount, type: decimal }] } }
    steps:
      - concatFields:
          target: line
          fields:
            - { name: amount, format: "0.0", rounding: half_down }
            - { name: amount, format: "0.0", rounding: up }
            - { name: amount, format: "0.0", rounding: down }
            - { name: amount, format: "0.0", rounding: ceiling }
            - { name: amount, format: "0.0", rounding: floor }
            - { name: amount, format: "0.00", rounding: unnecessary }
    output: { path: out, format: parquet }

  delimited-output:
    inputs: *a
    output:
      path: out/delimited
      name: "{job}-{source}-{part}.txt"
      onExisting: replace
      separator: "\t"
      enclosure: "'"
      lineEnding: crlf
      bom: true
      nullText: NULL!
      forceEnclosure: true
      footer: true
      splitEvery: 6
      splitCounts: lines
      endingLine: END
      maxBytes: 4096
      keepTogether: id
      leader: H{part}
      trailer: T{rows}
      whenEmpty: none
      escapeFormulas: true

  fixed-output:
    inputs: *a
    output:
      path: out
      format: fixed
      encoding: ascii
      recordLength: 11
      fields:
        - { name: id, length: 3, align: right, fill: "0", truncate: false }
        - { name: city, length: 3, align: left, truncate: true }
        - { name: amount, length: 5, nullText: "-" }

  padded:
    inputs: *a
    steps:
      [{ concatFields: { target: line, fields: [{ name: id, length: 3 }], rightPad: true, disableEnclosureFix: true } }]
    output: { path: out, rightPad: true, disableEnclosureFix: true, header: false }

  minimal:
    inputs: *a
    steps: [{ concatFields: { target: line, minimalWidth: true } }]
    output: { path: out, minimalWidth: true }

  fast:
    inputs: *a
    steps: [{ concatFields: { target: line, fastDump: true } }]
    output: { path: out, fastDump: true }

  steps-bare:
    name: steps
    inputs: *a
    steps:
      - filter: { field: id, isNull: false }
      - mergeColumns: { target: who, columns: [name, city] }
      - selectValues: { select: [id, who] }
      - concatFields: { target: line }
      - sort: { by: id }
      - concatRows: { by: id, fields: line, orderBy: who }
    output: *out

  # The same job, so the same id.
  steps-with-defaults-given:
    name: steps
    inputs: *a
    steps:
      - filter: { field: id, isNull: false, otherwise: drop }
      - mergeColumns: { target: who, columns: [name, city], separator: " ", removeSources: false, maxLength: 65535 }
      - selectValues: { select: [{ name: id }, { name: who }], includeUnspecified: false }
      - concatFields:
          target: line
          separator: ;
          enclosure: '"'
          forceEnclosure: false
          disableEnclosureFix: false
          rightPad: false
          minimalWidth: false
          fastDump: false
          skipEmpty: false
          removeSelected: false
          header: false
          footer: false
          splitCounts: rows
      - sort: { by: [{ name: id, descending: false, ignoreCase: false }], unique: false }
      - concatRows:
          by: [{ name: id }]
          fields: [{ name: line, separator: ",", distinct: false }]
          orderBy: [{ name: who, descending: false }]
          keepNulls: false
          mode: final
          sorted: false
    output: *out

  add-fields-and-replace:
    inputs: *a
    steps:
      - addFields:
          - { name: nothing, value: null }
          - { name: empty, value: "" }
          - { name: reference, template: "{id}-{city}" }
          - { name: path, from: sourcePath }
          - { name: file, from: sourceName }
          - { name: line, from: sourceLine }
          - { name: row, from: rowNumber }
      - replace:
          - { name: name, trim: both, case: upper, substring: [0, 2] }
          - { name: city, case: lower, substring: [1], pattern: (o), with: $1$1, map: { hent: Gent } }
          - { name: amount, ifNull: "0" }
    output: *out

  filters:
    inputs: { main: { path: a.csv, fields: [{ name: id, type: integer }] } }
    steps:
      - filter: { field: id, atLeast: 1 }
      - filter: { field: id, atMost: 9 }
      - filter: { field: id, greaterThan: 0 }
      - filter: { field: id, lessThan: 9 }
      - filter: { field: id, in: [1, 2, 3] }
      - filter: { field: name, matches: "(?i)^[a-z]" }
      - filter: { not: { field: amount, isNull: true } }
      - filter: { any: [{ field: id, equals: 1 }, { field: id, notEquals: 9 }] }
      - filter:
          all:
            - { field: id, atLeast: 1 }
            - { field: id, atMost: 9 }
            - { field: id, greaterThan: 0 }
            - { field: id, lessThan: 9 }
            - any: [{ field: id, in: [1] }, { not: { all: [{ field: name, matches: x }] } }]
      - filter: { field: city, equals: Cork, otherwise: reject }
    output: *out
    onError: reject

  select-and-merge:
    inputs: *a
    steps:
      - selectValues:
          select: [{ name: amount, rename: total, length: 9, precision: 2 }]
          includeUnspecified: true
          remove: [{ name: id }]
          meta: [{ name: total, binaryToNormal: true }, { name: name, rename: first, encoding: ascii }]
      - mergeColumns:
          { target: who, columns: [{ name: first }, city], separator: "", removeSources: true, maxLength: 20 }
    output: *out

  concat-fields:
    inputs: *a
    steps:
      - concatFields:
          target: line
          targetLength: 80
          fields: [id, { name: amount, nullText: "-" }]
          separator: "|"
          enclosure: "'"
          forceEnclosure: true
          skipEmpty: true
          removeSelected: true
          encoding: ascii
          header: true
          footer: true
          splitEvery: 4
          splitCounts: lines
          endingLine: END
    output: *out

  concat-rows:
    inputs: *a
    steps:
      - sort: { by: [{ name: city, ignoreCase: true }, id] }
      - concatRows:
          by: [city]
          fields: [{ name: amount, target: amounts, separator: +, distinct: true, keepNulls: false }]
          keepNulls: true
          first: [{ name: name }]
          count: rows
          orderBy: [{ name: id, descending: true }]
          mode: running
          sorted: true
    output: *out
