# An audience for an advertising platform, which matches people by the SHA-256 of their e-mail address or phone number.
# A hash matches only if both sides spell the value alike, so each is normalised first. No plain contact is written.
version: 1
name: hashed-audience
params: { calling_code: "44" } # for a number that is written without one

inputs:
  customers:
    path: incoming/customers/*.csv
    fields:
      - { name: consent, type: boolean }
      - { name: updated, type: date }

steps:
  - label: normalise
    compute:
      - { name: email, expression: lower(trim(email)) }
      # Only the digits and the plus sign, without the (0) of "+44 (0)20".
      - name: phone
        expression: regexp_replace(phone, '^\s*((?:\+|00)\d+)\s*\(0\)|[^\d+]', '\1', 'g')
      - name: phone
        expression: |-
          CASE
            WHEN phone LIKE '00%' THEN '+' || substr(phone, 3)
            WHEN phone LIKE '0%' THEN '+${calling_code}' || substr(phone, 2)
            ELSE phone
          END
      # A placeholder such as "n/a" becomes null, or everyone who has it would share one hash.
      - name: email
        expression: CASE WHEN regexp_matches(email, '^[^@\s]+@[^@\s]+\.[^@\s]+$') THEN email END
      - name: phone
        expression: CASE WHEN regexp_matches(phone, '^\+[1-9]\d{6,14}$') THEN phone END
      - { name: person, expression: "coalesce(email, phone)" }

  # This comes before the filter, so that a later refusal wins over an earlier consent.
  - label: each person's latest record
    dedupe: { by: [person], orderBy: [updated], keep: last }

  # An empty consent is null, which fails the filter too.
  - filter: { where: consent AND person IS NOT NULL }

  - compute:
      - { name: email_sha256, expression: sha256(email) }
      - { name: phone_sha256, expression: sha256(phone) }
  - selectValues: { select: [email_sha256, phone_sha256] }

output: { path: out/audience }

triggers: { upload: customers }
