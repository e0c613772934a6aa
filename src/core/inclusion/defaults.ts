/** These are left out unless the user includes them. The settings dialog shows the lists. */
const patterns = (text: string): string[] => text.trim().split(/\s+/);

export const DEFAULTS = {
  dependencies: patterns(
    'node_modules/ bower_components/ jspm_packages/ .yarn/cache/ .pnpm-store/ .venv/ site-packages/ __pycache__/ .tox/ .terraform/ .hg/ .svn/',
  ),
  /** These names are also used for a project's own code, so they count only where git does not track the files. */
  untrackedDependencies: patterns('vendor/ venv/ Pods/'),
  /** These match a file's name, in any letter case, and with an ending such as `.bak` or `~` too. */
  secrets: patterns(`
    .env .env.* .env-* .env_* *.env .envrc .envrc.* .dev.vars .dev.vars.* .secrets
    !.env*example !.env*sample !.env*template !.env.dist !.dev.vars.example
    *.pem *.key *.p12 *.pfx *.jks *.keystore *.ppk *.kdbx id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk
    .netrc _netrc .git-credentials .htpasswd .npmrc .yarnrc.yml .pypirc .pgpass pgpass.conf .pg_service.conf .my.cnf .mylogin.cnf
    credentials .credentials.json application_default_credentials.json client_secret_*.json local.settings.json
    .boto .s3cfg rclone.conf .databrickscfg .sentryclirc .dockercfg kubeconfig *.kubeconfig .vault-token .vault_pass*
    *.tfstate *.tfstate.* .terraformrc terraform.rc credentials.tfrc.json`),
  /** These match the end of a file's path. Each starts with a folder whose name starts with a dot. */
  secretPaths: patterns(`
    .aws/sso/cache/* .aws/cli/cache/* .azure/accesstokens.json .azure/msal_token_cache.* .config/gcloud/**
    .docker/config.json .kube/config .config/gh/hosts.yml .config/hub .gnupg/**
    .cargo/credentials.toml .composer/auth.json .config/composer/auth.json .m2/settings.xml .m2/settings-security.xml .bundle/config .gradle/gradle.properties
    .streamlit/secrets.toml .kaggle/kaggle.json .huggingface/token .cache/huggingface/token .codex/auth.json`),
  /** These are secrets only in the top folder. Deeper in a project, the names are used for other things. */
  secretsAtTop: ['auth.json'],
  lockFiles: patterns(
    '*.lock *.lockb *.lockfile *-lock.json *.lock.json *-lock.yaml *.lock.hcl npm-shrinkwrap.json go.sum go.work.sum package.resolved',
  ),
  minified: patterns('*.min.js *.min.mjs *.min.css *.js.map *.mjs.map *.cjs.map *.css.map *.ts.map'),
};
