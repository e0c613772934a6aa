import { expect, onTestFinished, test } from 'vitest';
import { indexedIn, startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { providerServer } from '../../../e2e/support/provider';
import { manyFiles } from '../../../e2e/support/samples';
import { KEY_LINE, repoWithSecrets, restoreWithSecrets } from '../../../e2e/support/secrets';
import { gitHost } from '../../../e2e/support/servers';
import { RECIPE } from '../../core/segment/segment';
import { BlockCache } from '../storage/block-cache';

test.each(['folder', 'remote'])(
  'an index of a %s from before these rules shows no secret, and loses them at an update',
  async (kind) => {
    const [source, host, provider] = [repoWithSecrets(), await gitHost(), await providerServer('openai')];
    onTestFinished(host.close);
    onTestFinished(provider.close);
    const url = host.serve(source);
    const { app, engine, ports } = await startEngine();
    await restoreWithSecrets(ports.store, kind, kind === 'remote' ? url : source.dir);
    const [{ id }] = await app.repos();
    const secrets = new RegExp(`hunter2|${KEY_LINE}`, 'i');
    await app.bringModel(provider.model);
    await app.settled(id);
    const answers = [await app.search('/./'), await app.search('sign release key'), provider.bodies];
    expect(JSON.stringify(answers)).toContain('sign_release');
    expect(JSON.stringify(answers)).not.toMatch(secrets);
    await expect(app.exportIndex(id)).rejects.toThrow(/holds a private key/);
    expect(messagesOf((await app.search('/\\r$/')).notes)).toContainEqual(
      expect.stringContaining('without carriage returns'),
    );
    expect((await app.check(id, { onlyReports: true })).isStale).toBe(true);
    await app.update(id);
    expect(await indexedIn(app, id)).toEqual(['.env.example', 'credentials/store.go', 'sign.py']);
    await engine.compactionIdle();
    const { index } = await ports.store.get('repos', id);
    expect([index.recipe, await ports.store.keys('segmentFiles')]).toEqual([RECIPE, index.segments]);
    for (const path of ['.npmrc', 'deploy_key', 'sign.py'])
      expect(JSON.stringify(await app.diff(id, path))).not.toMatch(secrets);
  },
);

test.each(['new patterns', 'an update', 'an edit of every other file'])(
  'a credential file’s text leaves the storage with %s',
  async (step) => {
    const isEdited = step === 'an edit of every other file';
    const source = new TestRepo({ '.npmrc': 'token=hunter2\n', ...(isEdited ? { 'a.js': 'a' } : manyFiles(40)) });
    if (step === 'new patterns') source.commit({ '.cursorignore': '.npmrc\n' });
    const { app, engine, ports, addFolder } = await startEngine();
    const { id } = await addFolder(source.dir);
    await app.configure(id, { include: ['.npmrc'], autoUpdate: 'off' });
    await app.settled(id);
    await app.rebuild(id);
    const storedTexts = async () => {
      await engine.compactionIdle();
      const reader = new BlockCache(ports.store, { terms: 1, rest: 1 }).reader();
      const segments = await Promise.all((await ports.store.keys('segmentFiles')).map((key) => reader.open(key)));
      return (await Promise.all(segments.flatMap(({ docs }) => docs.map((doc) => reader.text(doc))))).join();
    };
    expect(await storedTexts()).toContain('hunter2');

    if (step === 'new patterns') await app.configure(id, { include: [] }).then(() => app.settled(id));
    else {
      // As an upgrade does, this changes the rules and starts no build.
      const repo = await ports.store.get('repos', id);
      await ports.store.write([
        { table: 'repos', key: id, value: { ...repo, settings: { ...repo.settings, include: [] } } },
      ]);
      source.write({ 'a.js': 'edited' });
      await app.update(id);
    }
    expect(await storedTexts()).not.toContain('hunter2');
    expect(await app.verify(id)).toMatchObject({ problems: [] });
    if (isEdited)
      expect(await app.diff(id, 'a.js', { against: 'HEAD' })).toMatchObject({ before: 'a', after: 'edited' });
  },
);
