# Builds the packages on each system when a version tag is pushed, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          # The app bundles this Node, so it must be the latest patch.
          node-version: 26
          check-latest: true
          package-manager-cache: false
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      - run: npm run build

      - name: Package for Linux
        if: runner.os == 'Linux'
        run: npm run package -- "-c.extraMetadata.homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - name: Package for macOS
        if: runner.os == 'macOS'
        # A secret that is not set arrives empty, and electron-builder would take that for a path.
        run: |
          [[ -n $CSC_LINK ]] || unset CSC_LINK
          npm run package
        env:
          CSC_LINK: ${{ secrets.CSC_LINK }}
          CSC_KEY_PASSWORD: ${{ secrets.CSC_KEY_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ secrets.APPLE_APP_SPECIFIC_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
      - name: Package for Windows
        if: runner.os == 'Windows'
        run: npm run package
        env:
          WIN_CSC_LINK: ${{ secrets.WIN_CSC_LINK }}
          WIN_CSC_KEY_PASSWORD: ${{ secrets.WIN_CSC_KEY_PASSWORD }}
      - name: Pack the npm package
        if: matrix.runner == 'ubuntu-24.04'
        run: npm pack --pack-destination release

      - name: Check the packaged runtime, its sandbox and its Node's license
        run: |
          case $RUNNER_OS in
            Linux) release/linux*-unpacked/toolbooth doctor ;;
            macOS) release/mac-arm64/Toolbooth.app/Contents/Resources/runtime/bin/toolbooth doctor ;;
            Windows) release/win-unpacked/resources/runtime/bin/toolbooth.cmd doctor ;;
          esac
          find release -path '*/runtime/node_modules/node-*-*64/LICENSE' | grep .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: |
            release/toolbooth-*
            !release/*.blockmap
          if-no-files-found: error

  draft:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum toolbooth-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes toolbooth-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
