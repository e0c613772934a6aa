/** A small history with a rename, a merge, a tag and an open branch. Its commits are the same each time. */
import { runGit, TestRepo } from './git';

export const cart = ({ rate = '1.2', signature = 'items', empty = '' } = {}) => `export function total(${signature}) {
  const sum = items.reduce((all, item) => all + item.price, 0);
  return sum * ${rate};
}

export function isEmpty(items) {
${empty}  return items.length === 0;
}
`;

/** `ids` has the commits by the first word of their subjects. */
export function story(options = undefined) {
  const repo = new TestRepo(undefined, options);
  const ids = {};
  const as = (author, day) => ({
    env: { GIT_AUTHOR_NAME: author, GIT_AUTHOR_DATE: `${day}T12:00:00Z`, GIT_COMMITTER_DATE: `${day}T12:00:00Z` },
  });
  const commit = (message, author, day, files) => {
    repo.write(files);
    repo.git('add', '-A');
    runGit(repo.dir, ['commit', '-qm', message], as(author, day));
    ids[message.split(' ')[0].toLowerCase()] = repo.head;
  };
  commit('Start the shop', 'Ada', '2022-01-10', {
    'cart.js': cart(),
    'checkout.js':
      "import { total } from './src/cart.js';\n\nexport function pay(items) {\n  return total(items);\n}\n",
    'checkout.test.js': "import { pay } from './checkout.js';\n\ntest('pays', () => pay([]));\n",
  });
  repo.git('tag', 'v1');
  commit('Raise the tax rate\n\nThe law changes in March.', 'Grace', '2023-03-01', {
    'cart.js': cart({ rate: '1.25' }),
  });
  commit('Move the cart', 'Ada', '2023-06-01', { 'cart.js': null, 'src/cart.js': cart({ rate: '1.25' }) });
  repo.git('checkout', '-qb', 'guard');
  const guarded = { rate: '1.25', empty: '  if (!items) return true;\n' };
  commit('Avoid a crash without items', 'Grace', '2024-02-01', { 'src/cart.js': cart(guarded) });
  repo.git('checkout', '-q', 'main');
  runGit(repo.dir, ['merge', '-q', '--no-ff', '-m', 'Merge the guard', 'guard'], as('Ada', '2024-02-02'));
  repo.git('checkout', '-qb', 'discount');
  commit('Offer a discount', 'Grace', '2024-05-01', {
    'src/cart.js': cart({ ...guarded, rate: '1.25 - discount', signature: 'items, discount' }),
    'NOTES.md': 'A total can have a discount.\n',
  });
  repo.git('checkout', '-q', 'main');
  commit('Explain how automobiles are delivered', 'Ada', '2024-06-01', { 'README.md': 'By lorry.\n' });
  return Object.assign(repo, { ids });
}
