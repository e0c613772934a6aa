/** A repo with enough to scroll through, and what a reader sees of it. */
import { TestRepo } from './git';
import { functionsFile, manyFiles, NOTEBOOK, WEB_APP } from './samples';

const methods = (count) =>
  Array.from(
    { length: count },
    (_, i) => `    def step_${i}(self, request):
        """Handles stage ${i}."""
        answer = make_answer(request, ${i})
        return answer
`,
  ).join('\n');

export const readingRepo = () =>
  new TestRepo({
    ...WEB_APP,
    ...manyFiles(40, 3),
    'package.json': '{ "main": "dist/session.js", "bin": "src/long.js" }',
    'src/long.js': `import { hmac } from './crypto.js';\n\n${functionsFile('long', 40)}`,
    'web/app.py': `from .answers import make_answer\n\nclass Server:\n${methods(400)}`,
    'web/answers.py': `def make_answer(request, stage):
    """Builds the answer to a request.

${'    More words.\n'.repeat(3)}    The walrus class is not code: def nothing.
    """
    return (request, stage)


class Answer:
    def step_7(self):
        return 7
`,
    'wide.txt': `short\n${'filler '.repeat(150)}haystack ${'filler '.repeat(50)}\n`,
    'rain.ipynb': NOTEBOOK,
  });

export const viewerOf = (page) => page.getByRole('region', { name: 'File', exact: true });

export const scrollToLine = (page, line) =>
  page.locator('.cm-scroller').evaluate((scroller, line) => scroller.scrollTo(0, 20 * (line - 1) + 4), line);

/** Read from the page as it is drawn, and from nothing that the app keeps. */
export const screenOf = (page) =>
  page.evaluate(() => {
    const one = (selector) =>
      [...document.querySelectorAll(selector)].find((element) => element.checkVisibility({ visibilityProperty: true }));
    const firstInView = (pane, rows) => {
      const top = one(pane)?.getBoundingClientRect().top;
      const row = [...(one(pane)?.querySelectorAll(rows) ?? [])].find(
        (element) => element.getBoundingClientRect().height > 0 && element.getBoundingClientRect().bottom > top + 2,
      );
      return (
        row && { text: row.textContent.slice(0, 60), offset: Math.round((row.getBoundingClientRect().top - top) / 4) }
      );
    };
    return {
      isBusy: Boolean(one('[aria-busy=true]')),
      query: document.querySelector('#query')?.value,
      hit: firstInView('.results', 'article'),
      openHit: one('.hit-code[aria-current]')?.textContent,
      file: one('.viewer-header .path')?.textContent,
      line: firstInView('.cm-scroller', '.cm-lineNumbers .cm-gutterElement'),
      chosen: one('.chosen-line')?.textContent,
      block: firstInView('.rendered-view', '[data-line]'),
      side: one('.viewer-side')?.ariaLabel,
      relations: one('.relations > header code')?.textContent,
      isFull: !one('.top-bar'),
      page: one(':is(.map, .log) > header')?.textContent,
      home: firstInView('.home', 'h2, h3'),
    };
  });

/** Until a line is coloured its names have no elements of their own, and a click would go to its middle. */
export const nameIn = (page, line, name) =>
  page.locator('.cm-line', { hasText: line }).locator('span').getByText(name, { exact: true }).first();
