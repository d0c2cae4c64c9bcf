name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          manylinux: auto
          args: --release --locked --out wheels
      - name: Try the wheel, and pack its binary
        shell: bash
        env:
          TARGET: ${{ matrix.target }}
        run: |
          pip install wheels/*.whl
          test "$(mcplumb --version)" = "mcplumb ${GITHUB_REF_NAME#v}"
          mcplumb lint samples --proposal sep-2293
          mkdir dist pack
          cp wheels/*.whl dist
          cp LICENSE README.md "$(command -v mcplumb)"* pack
          tar -czf "dist/mcplumb-$TARGET.tar.gz" -C pack .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Publish the archives and wheels on the release page
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          (cd dist && sha256sum -- * > ../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* SHA256SUMS
      - name: Publish the npm packages
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          version=${GITHUB_REF_NAME#v}
          node npm/pack.js "$version" dist tarballs
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          # The binaries go first, so that mcplumb never depends on a missing package.
          for tarball in ./tarballs/mcplumb-{linux,darwin,win32}-*.tgz "./tarballs/mcplumb-$version.tgz"; do
            npm publish "$tarball"
          done
          rm dist/*.tar.gz
      - uses: pypa/gh-action-pypi-publish@release/v1
