# The desktop app's packages. Each is built on its own system, by `npm run package`: see docs/install.md.
appId: app.toolbooth.desktop
artifactName: toolbooth-${version}-${os}-${arch}.${ext}
icon: renderer/public/icon.svg
directories:
  output: release
publish: null

beforeBuild: scripts/packaging/hooks.ts
afterPack: scripts/packaging/hooks.ts

# The archive holds every script that Electron runs, so that its integrity check covers them all.
files:
  - dist/{main,preload,renderer}/**
  - resources/{demo,icons,starters}/**
  - from: node_modules/better-sqlite3
    to: node_modules/better-sqlite3
    filter: [package.json, lib/**, "prebuilds/${platform}-${arch}.node"]
  # Named by itself, since electron-builder otherwise drops the .d.ts files that Validate reads.
  - from: node_modules/typescript
    to: node_modules/typescript
    filter: [package.json, lib/typescript.js, "lib/lib.{es,decorators}*.d.ts"]
asar:
  smartUnpack: false
asarUnpack: "**/*.node"
extraResources:
  - from: LICENSE
    to: LICENSE.txt
  - from: dist/THIRD-PARTY-NOTICES.txt
    to: THIRD-PARTY-NOTICES.txt

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  enableCookieEncryption: true
  # Changing a fuse breaks Electron's signature, and Apple silicon runs nothing without one.
  resetAdHocDarwinSignature: true

linux:
  # No AppImage: it is mounted at a new path each time, which would strand the clients that Connect has set up.
  target: [deb, tar.gz]
  # `toolbooth` is the command.
  executableName: toolbooth-desktop
  syncDesktopName: true
  category: Development
  maintainer: The Toolbooth authors
deb:
  fpm: [scripts/packaging/toolbooth-deb=/usr/bin/toolbooth]

mac:
  target: dmg
  category: public.app-category.developer-tools

win:
  target: nsis
