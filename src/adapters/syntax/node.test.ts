import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Language, Parser } from 'web-tree-sitter';
import { assets } from '../../../e2e/support/engine';
import { GRAMMAR_SAMPLES } from '../../../e2e/support/grammar-samples';
import { loadGrammar } from './grammar-parser';
import { GRAMMAR_FILES } from './grammars';

const placeOf = (node) => node && `${node.type} ${node.startIndex}-${node.endIndex}`;

/** Describes each node through the members that both kinds of node have. */
function described(node, fieldOf, field = null) {
  const { isNamed, text, startPosition, endPosition, startIndex, endIndex, children } = node;
  const relatives = [node.parent, node.firstChild, node.firstNamedChild, node.lastNamedChild];
  const fields = children.map((_, i) => fieldOf(node, i));
  return [
    JSON.stringify({
      place: placeOf(node),
      ...{ field, isNamed, text, startPosition, endPosition },
      relatives: relatives.map(placeOf),
      byField: fields.map((name) => name && node.childrenForFieldName(name).map(placeOf)),
      spanning: startIndex < endIndex && placeOf(node.descendantForIndex(endIndex - 1, endIndex)),
      alike: node.descendantsOfType([node.type]).flatMap((one) => (one.endIndex > 0 ? placeOf(one) : [])),
    }),
    ...children.flatMap((child, i) => described(child, fieldOf, fields[i])),
  ];
}

function fieldByCursor(node, child) {
  const cursor = node.walk();
  cursor.gotoFirstChild();
  for (let i = 0; i < child; i++) cursor.gotoNextSibling();
  const field = cursor.currentFieldName;
  cursor.delete();
  return field;
}

/** Long tokens and long runs of space do not fit the library's compact form of a leaf. */
const INSERTS = [
  '',
  '{',
  ')',
  '"',
  '\n',
  '\r\n',
  '🙂',
  '/* a */',
  '# a\n',
  '// a\n',
  'x'.repeat(300),
  '\n '.repeat(200),
];
const anyEdits = fc.array(fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom(...INSERTS)), { maxLength: 4 });

test.each(Object.keys(GRAMMAR_FILES))(
  "the flat tree equals the library's own in %s, on broken code too",
  async (grammar) => {
    const parse = await loadGrammar(grammar, assets.load);
    const bytes = await (await assets.load(`grammar/${grammar}.wasm`)).arrayBuffer();
    const library = new Parser().setLanguage(await Language.load(new Uint8Array(bytes)));
    const check = (edits) => {
      let text = `${GRAMMAR_SAMPLES[grammar][0]}\n`.repeat(2);
      for (const [place, removed, added] of edits) {
        const at = place % text.length;
        text = text.slice(0, at) + added + text.slice(at + removed);
      }
      const [{ root, hasErrors }, tree] = [parse(text), library.parse(text)];
      expect(described(root, (node, i) => node.children[i].field)).toEqual(described(tree.rootNode, fieldByCursor));
      expect(hasErrors).toBe(tree.rootNode.hasError);
      tree.delete();
    };
    fc.assert(fc.property(anyEdits, check), { seed: 1, numRuns: 25, examples: [[[]]] });
  },
);

test('a tree is read after the memory has grown', async () => {
  const parse = await loadGrammar('javascript', assets.load);
  expect(parse('f(a.b, 1);\n'.repeat(60_000)).root.children.length).toBe(60_000);
  expect(parse('').root.children).toEqual([]);
});
