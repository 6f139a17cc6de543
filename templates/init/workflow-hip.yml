    container: rocm/dev-ubuntu-24.04:@release@
    steps:
      - run: apt-get update && apt-get install --yes build-essential curl git
        working-directory: .
