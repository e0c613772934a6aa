import { expect, test } from 'vitest';
import { openFolder } from '../../../e2e/support/graph';

const SCRIPT = {
  'a.js': 'export function load(path) {\n  return path;\n}\n',
  'b.js': "import { load as read } from './a.js';\n\nexport const one = () => read('x');\n",
  'c.js': 'function load() {}\n\nload();\nlibrary.load(); // load\n',
};
const PYTHON = {
  'shop.py': 'class Cart:\n    def add(self, item):\n        return item\n\n    def fill(self):\n        self.add(1)\n',
  'use.py': 'from shop import Cart\n\ncart = Cart()\ncart.add(2)\nset().add(3)\n',
};
const GO = {
  'go.mod': 'module app\n',
  'a.go': 'package app\n\nfunc Parse(s string) int { return 0 }\n',
  'b.go': 'package app\n\nimport "net/url"\n\nfunc use() {\n\tParse("")\n\turl.Parse("")\n}\n',
};
const SHAPES = {
  'shape.py': 'class Shape:\n    def area(self):\n        raise NotImplementedError\n',
  'square.py':
    'from shape import Shape\n\nclass Square(Shape):\n    def area(self):\n        return 1\n\nSquare().area()\n',
};
const READERS = {
  'a.go':
    'package app\n\ntype Reader interface {\n\tRead() int\n}\n\ntype File struct{}\n\nfunc (File) Read() int { return 0 }\n',
};
const MOVED = {
  'a.go': `${READERS['a.go']}\ntype Context struct{}\n\nfunc (Context) Copy() { io.Copy(nil, nil) }\n`,
  'c.go': 'package app\n\nimport "context"\n\nvar _ context.Context = (*Context)(nil)\n',
};
const edit = (files, path, from, to) => ({ [path]: files[path].replace(from, to) });

test.each([
  [
    'a rename, through an alias and not of a namesake',
    SCRIPT,
    edit(SCRIPT, 'a.js', 'load', 'open'),
    ['b.js:1', 'b.js:3'],
  ],
  [
    'a rename that is followed through',
    SCRIPT,
    { ...edit(SCRIPT, 'a.js', 'load', 'open'), ...edit(SCRIPT, 'b.js', 'load', 'open') },
    [],
  ],
  [
    'a move that leaves its importer behind',
    SCRIPT,
    { 'a.js': 'export {};\n', 'd.js': SCRIPT['a.js'] },
    ['b.js:1', 'b.js:3'],
  ],
  [
    'a move that its importer follows',
    SCRIPT,
    { 'a.js': null, 'd.js': SCRIPT['a.js'], ...edit(SCRIPT, 'b.js', 'a.js', 'd.js') },
    [],
  ],
  [
    'a method, on lines that have moved',
    PYTHON,
    edit(PYTHON, 'shop.py', '    def add', '\n\n    def put'),
    ['shop.py:8', 'use.py:4'],
  ],
  ['a class, without its members', PYTHON, edit(PYTHON, 'shop.py', 'Cart', 'Basket'), ['use.py:1', 'use.py:3']],
  ['a function of a package, and not a library’s', GO, edit(GO, 'a.go', 'Parse', 'Read'), ['b.go:6']],
  [
    'a use that the change itself has written',
    GO,
    { 'a.go': 'package app\n\nfunc Read(s string) int { return Parse(s) + 1 }\n' },
    ['b.go:6', 'a.go:3?'],
  ],
  [
    'an override',
    SHAPES,
    edit(SHAPES, 'square.py', 'def area', 'def size'),
    ['shape.py:2 unmatched', 'square.py:7 redirected'],
  ],
  ['a method that is overridden', SHAPES, edit(SHAPES, 'shape.py', 'area', 'size'), ['square.py:4 unmatched']],
  [
    'a method that an interface wants',
    READERS,
    edit(READERS, 'a.go', '(File) Read', '(File) Load'),
    ['a.go:4 unmatched'],
  ],
  ['a file’s move within its package', MOVED, { 'a.go': null, 'b.go': MOVED['a.go'] }, []],
  [
    'a new call of another’s method',
    READERS,
    { 'a.go': 'package app\n', 'b.go': 'package app\n\nfunc use(r lib.T) { r.Read() }\n' },
    [],
  ],
  ['a new parameter', GO, edit(GO, 'a.go', 'string', 'string, base int'), ['b.go:6 signature']],
])('the lines at risk after %s', async (_, files, edits, expected) => {
  const { app, source, id } = await openFolder(files);
  source.write(edits);
  await app.update(id);
  const { atRisk } = await app.changes(id, { against: 'HEAD' });
  const label = ({ path, line, resolved, why }) =>
    `${path}:${line}${resolved ? '' : '?'}${why === 'removed' ? '' : ` ${why}`}`;
  expect(atRisk.map(label)).toEqual(expected);
});

test('a rename is told even if the body still has the old name', async () => {
  const text = 'def walk(node):\n    """walk a tree"""\n    walk(node.left)\n';
  const { app, source, id } = await openFolder({ 'a.py': text });
  source.write({ 'a.py': text.replace('walk', 'visit') });
  await app.update(id);
  expect(await app.changes(id, { against: 'HEAD' })).toMatchObject({
    symbols: { removed: [{ name: 'walk', renamedTo: 'visit' }] },
    atRisk: [{ line: 3, within: 'visit' }],
  });
});
