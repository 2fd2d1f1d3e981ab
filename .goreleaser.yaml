# `make dist` runs this. An archive takes no time, mode or owner from the file system,
# so that one commit always gives the same bytes.
version: 2
project_name: byline

builds:
  - &program
    id: byline
    binary: byline
    main: ./cmd/byline
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    # These are the Makefile's flags. The gate requires the bytes that `make install` gives.
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/byline-dev/byline/internal/base/version.release={{ .Env.VERSION }}"]
    mod_timestamp: "{{ .CommitTimestamp }}" # builds_info's mtime has no effect
  - <<: *program
    id: byline-hook
    binary: byline-hook
    main: ./cmd/byline-hook

archives:
  - name_template: 'byline_{{ trimprefix .Version "v" }}_{{ .Os }}_{{ .Arch }}'
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    builds_info: &executable { mode: 0755, mtime: "{{ .CommitDate }}", owner: root, group: root }
    files:
      - src: README.md
        info: &text { mode: 0644, mtime: "{{ .CommitDate }}", owner: root, group: root }
      - { src: CHANGELOG.md, info: *text }
      - { src: .cache/THIRD_PARTY_NOTICES.txt, strip_parent: true, info: *text }
      - { src: docs/*.*, info: *text }
      - { src: docs/dev/*.md, info: *text }
      - { src: internal/atproto/scrobble/lexicons/*.json, dst: lexicons, strip_parent: true, info: *text }
      # With these, the archive's folder is a plugin's marketplace.
      - { src: .claude-plugin/*.json, info: *text }
      - { src: hooks.json, info: *text }
      - { src: plugin/*.*, info: *text }
      - { src: plugin/byline, info: *executable }

snapshot:
  version_template: "{{ .Env.VERSION }}"

# The gate writes the sums, which cover the npm packages too.
checksum: { disable: true }
changelog: { disable: true }
release: { disable: true }
