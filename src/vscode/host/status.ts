/** The status bar's item. It shows the root that most needs attention, and its tooltip lists all roots. */
import * as vscode from 'vscode';
import { statusText } from '../../cli/text/format';
import { displayText } from '../../core/bidi';
import { clockTime, grouped } from '../../core/wording';
import type { Progress, Repo } from '../../engine/api';
import type { RootState } from '../messages';
import type { Workspace } from './workspace';

/** The icons are ordered from most to least urgent. */
const ICONS = ['warning', 'sync~spin', 'edit', 'circle-slash', 'history', 'check'] as const;

type Status = [icon: (typeof ICONS)[number], words: string];

function statusOf(
  { failure, paused }: RootState,
  repo: Repo | undefined,
  progress: Progress | undefined,
  isWatched: boolean,
): Status {
  if (repo?.lastBuild?.status === 'running') {
    const share = progress?.total ? ` ${grouped(progress.done)} of ${grouped(progress.total)}` : '';
    return ['sync~spin', progress ? progress.phase + share : 'indexing'];
  }
  if (paused) return ['circle-slash', repo?.index ? 'paused' : 'not indexed'];
  if (failure || repo?.updateError) return ['warning', repo?.index ? 'update failed' : 'not indexed'];
  if (!repo?.index) return ['sync~spin', 'starting'];
  const { freshness, modelWork } = repo;
  const label = freshness.label.toLowerCase();
  if (freshness.verdict !== 'current') return [freshness.verdict === 'stale' ? 'edit' : 'warning', label];
  if (modelWork?.error) return ['warning', 'the model failed'];
  if (!isWatched && freshness.checkedAt) return ['history', `last checked at ${clockTime(freshness.checkedAt)}`];
  return modelWork
    ? ['sync~spin', `embedding ${grouped(modelWork.done)} of ${grouped(modelWork.total)}`]
    : ['check', label];
}

export function showStatus(workspace: Workspace): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Right);
  item.name = 'Tidemark';
  item.command = 'tidemark.search';
  const draw = (): void => {
    const rows = workspace.states.map((state) => {
      const repo = workspace.roots.find((root) => root.repo && root.repo.id === state.repoId)?.repo;
      const progress = workspace.progress.get(state.repoId ?? '');
      const lines = [repo ? statusText(repo, progress) : state.name, state.paused, state.failure?.message];
      return {
        status: statusOf(state, repo, progress, workspace.isWatched),
        details: lines.filter(Boolean).join('\n'),
      };
    });
    if (rows.length === 0) return item.hide();
    const [[icon, words]] = rows.map(({ status }) => status).sort(([a], [b]) => ICONS.indexOf(a) - ICONS.indexOf(b));
    item.text = `$(${icon}) Tidemark: ${words}`;
    item.accessibilityInformation = { label: `Tidemark: ${words}` };
    item.tooltip = rows.map(({ details }) => displayText(details)).join('\n\n');
    item.backgroundColor = icon === 'warning' ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  };
  draw();
  return vscode.Disposable.from(item, workspace.changes.event(draw));
}
