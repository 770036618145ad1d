# Copy this to .github/workflows/. Three machines share the ready beads through their claims, with no coordinator.
# It needs the variable BD_SOURCE, which is anything that pipx can install bd from, and the secret ANTHROPIC_API_KEY.
name: bd run

on:
  workflow_dispatch:

permissions:
  contents: write # to push main, the beads, and the branches of beads that are set aside

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        machine: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0

      # Add whatever your gates need, unless `setup` in .beads/config.yaml installs it.
      - name: Install bd and the agent
        env:
          SOURCE: ${{ vars.BD_SOURCE }}
        run: |
          pipx install "${SOURCE:?Set the repository variable BD_SOURCE}"
          npm install --global @anthropic-ai/claude-code
          git config --global user.name "github-actions[bot]"
          git config --global user.email "41898282+github-actions[bot]@users.noreply.github.com"

      - name: Join the shared beads
        run: bd sync

      # The caps are for each machine. With `exec`, cancelling the job reaches bd, which releases its claims.
      - name: Run
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: >
          exec bd run --agent claude -j 2 --max-cost 20 --max-time 4h
          -- --permission-mode acceptEdits --allowedTools 'Bash(bd *)'

      - name: List what waits for a person
        if: always()
        run: bd human | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
