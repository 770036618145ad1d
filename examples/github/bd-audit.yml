# Copy this to .github/workflows/. It fails a pull request that closes a bead without proof, or with an unsettled doubt.
# It needs the variable BD_SOURCE, which is anything that pipx can install bd from.
name: bd audit

on:
  pull_request:

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0

      - name: Install bd
        env:
          SOURCE: ${{ vars.BD_SOURCE }}
        run: pipx install "${SOURCE:?Set the repository variable BD_SOURCE}"

      - name: Audit the closes that this branch adds
        run: bd audit --since "origin/$GITHUB_BASE_REF" --strict --format markdown >> "$GITHUB_STEP_SUMMARY"
