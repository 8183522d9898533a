name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Tests, lint and types
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: "20.20", cache: npm }
      - run: npm ci
      - run: npm test
      - run: npm run lint
      - run: npm run typecheck

  services:
    name: Node 24, MinIO, moto and cfn-lint
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: "20.20", cache: npm }
      - uses: mamba-org/setup-micromamba@v2
      - run: npm ci
      - run: command -v chromium || { sudo apt-get update && sudo apt-get install -y chromium; }
      - run: npm run test:services

  localstack:
    name: LocalStack
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: "20.20", cache: npm }
      - run: npm ci
      - run: npm run test:localstack
