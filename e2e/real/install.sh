#!/usr/bin/env bash
# Installs the third-party programs that `npm run test:real` runs, under .cache/real. It needs micromamba, Maven, Java 17 and curl.
set -euo pipefail
cd "$(dirname "$0")"
tools="$(cd ../.. && pwd)/.cache/real"

for program in micromamba mvn java curl; do
  command -v "$program" >/dev/null || { echo "The tests against real programs need $program on PATH." >&2; exit 1; }
done
wanted=$(cat install.sh jgit/pom.xml | cksum)
[ "$(cat "$tools/installed" 2>/dev/null)" = "$wanted" ] && exit

rm -rf "$tools"
micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge actionlint gitea 'git>=2.45' git-lfs 'ollama=*=cpu*'
micromamba create --yes --quiet --prefix "$tools/milvus" --override-channels --channel conda-forge python=3.12 pip
"$tools/milvus/bin/pip" install --quiet --root-user-action ignore milvus-lite==3.2.2 pymilvus==3.0.5
npm install --silent --no-save --ignore-scripts --prefix "$tools/milvus-sdk" @zilliz/milvus2-sdk-node@3.0.6
# Apart, since it brings a Node of its own.
micromamba create --yes --quiet --prefix "$tools/code-server" --override-channels --channel conda-forge code-server
npm install --silent --no-save --prefix "$tools/workerd" workerd@1.20261211.1
mvn --quiet --batch-mode --file jgit/pom.xml dependency:copy-dependencies -DoutputDirectory="$tools/jgit"
for file in config.json model.safetensors modules.json 1_Pooling/config.json tokenizer.json tokenizer_config.json; do
  curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$tools/minilm/$file" \
    "${HF_ENDPOINT:-https://huggingface.co}/sentence-transformers/all-MiniLM-L6-v2/resolve/main/$file"
done
echo "$wanted" >"$tools/installed"
