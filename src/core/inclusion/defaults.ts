/** What is left out unless the user includes it. Settings shows these lists. */
const patterns = (text: string): string[] => text.trim().split(/\s+/);

export const DEFAULTS = {
  dependencies: patterns(
    'node_modules/ bower_components/ jspm_packages/ .yarn/cache/ .pnpm-store/ .venv/ site-packages/ __pycache__/ .tox/ .terraform/ .hg/ .svn/',
  ),
  /** These names are also used for a project's own code, so they count only where git does not track the files. */
  untrackedDependencies: patterns('vendor/ venv/ Pods/'),
  secrets: patterns(`
    .env .env.* *.env !.env.example !.env.sample !.env.template !.env.dist !.env.*.example
    *.pem *.key *.p12 *.pfx *.jks *.keystore *.ppk id_rsa id_dsa id_ecdsa id_ed25519
    .netrc .pypirc .pgpass .git-credentials .htpasswd`),
  lockFiles: patterns(
    '*.lock *.lockb *.lockfile *-lock.json *.lock.json *-lock.yaml *.lock.hcl npm-shrinkwrap.json go.sum go.work.sum package.resolved',
  ),
  minified: patterns('*.min.js *.min.mjs *.min.css *.js.map *.mjs.map *.cjs.map *.css.map *.ts.map'),
};
