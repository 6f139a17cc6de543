    container: debian:@suite@
    steps:
      - run: apt-get update && apt-get install --yes build-essential curl git clang-@clang@ lld-@clang@
        working-directory: .
