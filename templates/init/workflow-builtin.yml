    steps:
      - run: sudo apt-get update && sudo apt-get install --yes clang-19 lld-19
        working-directory: .
