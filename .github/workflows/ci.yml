# Runs .ci/run on a virtual screen, with a session bus and an unlocked keyring.
name: CI

on:
  push:
    branches: ["**"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    # The image has Chromium on PATH.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          cache: npm
      - name: Install the X server, the session bus and the keyring
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends xvfb xauth dbus dbus-x11 gnome-keyring libsecret-1-0 libnotify4
      - name: Allow the user namespaces that Electron's sandbox needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run .ci/run
        env:
          # Electron chooses its keyring backend by the desktop's name.
          XDG_CURRENT_DESKTOP: GNOME
        run: |
          xvfb-run -a -s '-screen 0 1600x1000x24' dbus-run-session -- bash -ec '
            printf test | gnome-keyring-daemon --unlock --components=secrets >/dev/null
            exec .ci/run'
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: test-results
          path: test-results
          if-no-files-found: ignore
