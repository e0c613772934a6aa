import { drive } from '../support/fixtures';
import { report } from './session';

export async function benchIndexFile({ page, host }, source) {
  const app = drive(page);
  const { id } = await app.index(host.serve(source));
  await app.settled(id, { fully: true });
  const file = await page.evaluateHandle((id) => window.tidemark.exportIndex(id), id);
  await app.remove(id);
  await page.waitForTimeout(3000);
  const [bytes, seconds] = await file.evaluate(async (file) => {
    const began = performance.now();
    await window.tidemark.importIndex(file);
    await window.tidemark.search('config');
    return [file.size, (performance.now() - began) / 1000];
  });
  report('index file, with every card', bytes / 2 ** 20, 'MB');
  report('from the file to the first hits', seconds, 's');
}
