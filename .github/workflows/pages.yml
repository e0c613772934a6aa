name: Publish to GitHub Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: npm run build:app
        env:
          TIDEMARK_RELAY: ${{ vars.TIDEMARK_RELAY }}
          # An owner's sites also share a custom domain, which the app cannot tell from its address.
          TIDEMARK_ORIGIN: ${{ vars.TIDEMARK_ORIGIN || 'shared' }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist
      - id: deploy
        uses: actions/deploy-pages@v5
