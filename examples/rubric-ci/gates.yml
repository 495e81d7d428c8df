# For a rubric's repository, as .github/workflows/gates.yml. It expects rubric/, the app's source in app/ with a
# serve.sh that listens on $PORT, and one reference patch for each challenge in patches/.
# Set the repository variables CTFSCORE_GIT and CTFSCORE_REV to ctfscore's git URL and a commit.
name: Rubric gates

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gates:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4.2.2
        with:
          persist-credentials: false
      - name: Install ctfscore
        env:
          GIT: ${{ vars.CTFSCORE_GIT }}
          REV: ${{ vars.CTFSCORE_REV }}
        run: cargo install --locked --git "$GIT" --rev "$REV" ctfscore
      - run: ctfscore lint
      - run: ctfscore sweep --junit reports/sweep.xml
      - run: ctfscore verify stock --workspace app --start ./serve.sh --repeat 3 --shuffle --junit reports/stock.xml
      - run: ctfscore verify mutants --workspace app --start ./serve.sh --junit reports/mutants.xml
      - run: ctfscore verify patched --source app --patches patches --start ./serve.sh --junit reports/patched.xml
      - if: always()
        uses: actions/upload-artifact@v4.6.2
        with:
          name: junit
          path: reports
