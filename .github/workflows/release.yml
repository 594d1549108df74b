name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  test:
    uses: ./.github/workflows/test.yml
  publish:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: |
          test "$(go run ./cmd/hmm --version)" = "hmm ${GITHUB_REF_NAME#v}"
          go run ./packaging dist
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md dist/* install.sh
        env:
          GH_TOKEN: ${{ github.token }}
