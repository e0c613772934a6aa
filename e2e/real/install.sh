#!/usr/bin/env bash
# Installs the third-party programs that `npm run test:real` runs, under .cache/real. It needs micromamba, Maven and Java 17.
set -euo pipefail
cd "$(dirname "$0")"
tools="$(cd ../.. && pwd)/.cache/real"

for program in micromamba mvn java; do
  command -v "$program" >/dev/null || { echo "The tests against real programs need $program on PATH." >&2; exit 1; }
done
wanted=$(cat install.sh jgit/pom.xml | cksum)
[ "$(cat "$tools/installed" 2>/dev/null)" = "$wanted" ] && exit

rm -rf "$tools"
micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge gitea 'git>=2.45' git-lfs
mvn --quiet --batch-mode --file jgit/pom.xml dependency:copy-dependencies -DoutputDirectory="$tools/jgit"
echo "$wanted" >"$tools/installed"
