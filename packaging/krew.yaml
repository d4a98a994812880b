# scripts/package fills this in.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: evenkeel
spec:
  version: v@VERSION@
  shortDescription: Balance or pack nodes with few, explained moves
  description: |
    Shows a short, legal, explained plan that evens out the nodes' load, or
    empties as many as it can, and applies it so that pods land where planned.
  platforms:
  - selector:
      matchLabels: {os: linux, arch: "@ARCHITECTURE@"}
    uri: "@URL@"
    sha256: "@SHA256@"
    files:
    - {from: "evenkeel-*/*", to: .}
    bin: bin/evenkeel
