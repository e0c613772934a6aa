import { unifiedMergeView } from '@codemirror/merge';
import { lineNumbers } from '@codemirror/view';
import { type ReactNode, useEffect, useRef } from 'react';
import { tidemark } from '../../client/page-api';
import { languageOfPath } from '../../core/languages';
import { useLoaded } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { readOnlyEditor } from './editor';

export function DiffView({ repoId, path, against }: { repoId: string; path: string; against: string }): ReactNode {
  const { value: texts, failure } = useLoaded(
    () => tidemark.changedText(repoId, path, { against }),
    [repoId, path, against],
  );
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!texts || !parent.current) return;
    const diff = unifiedMergeView({
      original: texts.before,
      mergeControls: false,
      collapseUnchanged: {},
      diffConfig: { scanLimit: 5000, timeout: 300 },
    });
    const editor = readOnlyEditor(parent.current, { path, text: texts.after, language: languageOfPath(path) }, [
      lineNumbers(),
      diff,
    ]);
    return () => editor.destroy();
  }, [texts, path]);
  return (
    <>
      <Problem message={failure?.message} />
      <div ref={parent} className="code-view" />
    </>
  );
}
