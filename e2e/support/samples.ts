export const WEB_APP = {
  'src/session.js': `import { hmac } from './crypto.js';

/** Signs the session cookie, so that a client cannot forge it. */
export function signCookie(value, secret) {
  return \`\${value}.\${hmac(secret, value)}\`;
}
`,
  'src/crypto.js': `import { createHmac } from 'node:crypto';

// A keyed digest of a message.
export const hmac = (key, message) => createHmac('sha256', key).update(message).digest('hex');
`,
  'src/garage.py': `class Garage:
    """Parks a car or a truck, and checks its engine and wheels."""

    def park(self, car):
        self.cars.append(car)
`,
  'src/retry.go': `package app

// Retry calls work again after a pause that doubles each time.
func Retry(work func() error, attempts int) (err error) {
	for i := 0; i < attempts; i++ {
		if err = work(); err == nil {
			return nil
		}
	}
	return err
}
`,
  'test/session.test.js': `import { signCookie } from '../src/session.js';

test('the session cookie is signed', () => expect(signCookie('a', 'b')).toContain('.'));
`,
  'README.md': '# Shop\n\nA small web shop.\n\n## Deploy\n\nRun it behind nginx.\n',
  'package-lock.json': '{}\n',
  'logo.png': Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 1]),
};

/** A file of `count` documented functions, each with words of its own. */
export const functionsFile = (name, count) =>
  Array.from(
    { length: count },
    (_, i) => `/** Works out part ${i} of ${name}. */
export function ${name}Step${i}(input, options) {
  const prepared = prepareTheInputOf(input, options, '${name}');
  if (!prepared.isReadyForTheNextStage) {
    throw new Error('The ${name} input is not ready for stage ${i}');
  }
  return prepared.values.map((value) => value * ${i} + options.offset);
}
`,
  ).join('\n');

export const manyFiles = (count, functions = 20) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`src/part${i % 20}/unit${i}.js`, functionsFile(`unit${i}`, functions)]),
  );

/** As Jupyter saves it, with one plot. */
export const NOTEBOOK = JSON.stringify(
  {
    cells: [
      { cell_type: 'markdown', metadata: {}, source: ['# Rainfall\n', 'It’s wetter in *autumn*.'] },
      {
        cell_type: 'code',
        metadata: {},
        outputs: [{ output_type: 'display_data', data: { 'image/png': 'iVBORw0K'.repeat(4000) } }],
        source: ['%matplotlib inline\n', 'def monthly_mean(rows):\n', '    return sum(rows) / 12'],
      },
      { cell_type: 'code', metadata: {}, outputs: [], source: 'monthly_mean([1, 2])' },
    ],
    metadata: { kernelspec: { language: 'python', name: 'python3' } },
    nbformat: 4,
    nbformat_minor: 5,
  },
  null,
  1,
);
