    container: rocm/dev-ubuntu-24.04:6.4.3
    steps:
      - run: apt-get update && apt-get install --yes build-essential curl git
        working-directory: .
