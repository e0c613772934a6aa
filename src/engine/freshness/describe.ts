/** Freshness is derived from the stored check each time, so it cannot disagree with it. */

import { NO_CHANGES } from '../../core/snapshot/merkle';
import { clockTime, counted, grouped, shortCommit } from '../../core/wording';
import type { Freshness, Missing, Upstream } from '../api';
import type { RepoRecord } from '../storage/records';
import { blockerOf } from './auto-update';
import { isPartial, stateOf } from './evidence';

const OLD_AFTER_MS = 24 * 3_600_000;

export function canBeChecked({ source }: RepoRecord): boolean {
  return !['upload', 'archive', 'import'].includes(source.kind);
}

type Facts = Omit<Freshness, 'verdict' | 'label' | 'hint'>;

export function freshnessOf(repo: RepoRecord): Freshness {
  const { index } = repo;
  const check = canBeChecked(repo) ? repo.check : null;
  const facts: Facts = {
    state: canBeChecked(repo) ? stateOf(check) : 'no-history',
    commitsAhead: check?.distance?.ahead ?? null,
    commitsBehind: check?.distance?.behind ?? null,
    changedFiles: check?.changedFiles ?? null,
    isStale: typeof check?.changedFiles === 'number' ? check.changedFiles > 0 : null,
    indexedCommit: index?.commit ?? null,
    headCommit: check?.headCommit ?? null,
    checkedAt: check?.checkedAt ?? null,
    ...(check?.uncommittedFiles !== undefined && { uncommittedFiles: check.uncommittedFiles }),
    ...(check?.headRef !== undefined && check.headRef !== repo.ref && { headRef: check.headRef }),
    ...(check?.changedFiles && isPartial(repo) && { isPartial: true }),
    ...(check?.leftOutDiffers && { leftOutDiffers: true }),
    ...(check?.lastKnown && { lastKnown: check.lastKnown }),
    // An old "up to date" may no longer hold, but an old gap does.
    ...(check?.lastKnown &&
      check.changedFiles === null &&
      gapText(check.lastKnown) && { rememberedGap: check.lastKnown }),
    ...(check?.error && { error: check.error }),
  };
  const verdict = facts.isStale ? 'stale' : facts.isStale === null || facts.state === 'unknown' ? 'unknown' : 'current';
  const hint = hintFor(repo, facts);
  return { verdict, label: index ? labelFor(facts) : 'Not indexed', ...facts, ...(hint && { hint }) };
}

/** The freshness of answers from a running build whose listing is known to be of the source as it is now. */
export function freshnessOfListing(repo: RepoRecord): Freshness {
  const { commit } = repo.builds[0];
  const gap = commit ? 0 : null;
  return {
    verdict: 'current',
    label: 'Indexing',
    state: commit ? 'current' : 'no-history',
    commitsAhead: gap,
    commitsBehind: gap,
    changedFiles: 0,
    isStale: false,
    indexedCommit: commit,
    headCommit: commit,
    checkedAt: new Date().toISOString(),
    hint: 'The index is still being built, and files that it lacks are read as they are needed.',
  };
}

/** Such as "3 commits behind". Undefined if no gap is known. */
function gapText(gap: Pick<Facts, 'commitsAhead' | 'commitsBehind' | 'changedFiles'>): string | undefined {
  const { commitsAhead: ahead, commitsBehind: behind, changedFiles } = gap;
  if (ahead) return behind ? `${grouped(behind)} behind, ${grouped(ahead)} ahead` : `${counted(ahead, 'commit')} ahead`;
  if (behind) return `${counted(behind, 'commit')} behind`;
  return changedFiles ? `${counted(changedFiles, 'file')} changed` : undefined;
}

function labelFor(facts: Facts): string {
  const { state, changedFiles, isPartial } = facts;
  if (state === 'unknown') return gapText(facts.rememberedGap ?? facts) ?? 'Freshness unknown';
  if (state === 'current' && isPartial) return `${counted(changedFiles ?? 0, 'file')} missing`;
  return gapText(facts) ?? (changedFiles === null ? 'Cannot be checked' : 'Up to date');
}

function hintFor(repo: RepoRecord, freshness: Facts): string | undefined {
  const { state, commitsAhead, commitsBehind, changedFiles, headRef } = freshness;
  const { index, ref, source } = repo;
  if (!index) return 'There is no finished index yet.';
  if (!canBeChecked(repo)) {
    const age = Date.now() - Date.parse(index.builtAt);
    const advice =
      source.kind === 'archive'
        ? 'drop a newer archive'
        : source.kind === 'import'
          ? 'import a newer index file'
          : 'pick the folder again';
    return age > OLD_AFTER_MS
      ? `This ${source.kind} was indexed ${counted(Math.floor(age / OLD_AFTER_MS), 'day')} ago and may be out of date; ${advice} to update it.`
      : `An ${source.kind} cannot be checked for changes; ${advice} to update it.`;
  }
  if (repo.awaitsConsent && source.kind === 'remote')
    return `This index came from a file; check it to ask ${source.url} how fresh it is.`;
  if (state === 'unknown') return whyUnknown(repo, freshness);
  const blocker = blockerOf(repo);
  const idleAdvice = blocker ? `it has not been updated, as ${blocker.message}` : 'update to catch up';
  const advice = repo.draft?.running ? 'an update is running' : idleAdvice;
  if (!commitsAhead && !commitsBehind) {
    if (freshness.isPartial) return `The index lacks ${counted(changedFiles ?? 0, 'file')} of its commit; ${advice}.`;
    if (changedFiles) return `${counted(changedFiles, 'file')} changed since the index was built; ${advice}.`;
    return freshness.leftOutDiffers ? `Files that cannot be searched have come or gone; ${advice}.` : undefined;
  }
  const gaps = [
    commitsBehind && `${counted(commitsBehind, 'commit')} behind`,
    commitsAhead && `${counted(commitsAhead, 'commit')} ahead of`,
  ];
  const [subject, compared] =
    headRef === undefined ? ['The index', ref] : [`The index${ref ? ` of ${ref}` : ''}`, headRef];
  const position = `${subject} is ${gaps.filter(Boolean).join(' and ')} ${compared ?? 'HEAD'}`;
  if (changedFiles === null) return `${position}; its files have not been compared yet.`;
  return changedFiles
    ? `${position}, with ${counted(changedFiles, 'file')} changed; ${advice}.`
    : `${position}, but no indexed file differs, so results are the same.`;
}

function whyUnknown({ check, index, draft }: RepoRecord, { changedFiles, lastKnown }: Facts): string {
  const hasMoved = check?.headCommit && check.headCommit !== index?.commit;
  const unchecked = hasMoved
    ? `The source is at ${shortCommit(check.headCommit as string)}, ${draft?.running ? 'and an update to it is running' : 'which the index has not been compared with'}.`
    : 'The source has not been checked yet.';
  const was = lastKnown && gapText(lastKnown);
  return [
    check?.error?.message ?? unchecked,
    changedFiles && `${counted(changedFiles, 'file')} changed since the index was built.`,
    was && lastKnown.checkedAt && `Last known, at ${clockTime(lastKnown.checkedAt)}: ${was}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Returns the stored commits and files, each only if the last successful check also counted some. */
export function missingOf({ check }: RepoRecord, stored: Missing | undefined): Missing {
  const hasCommits = check?.distance ?? check?.lastKnown?.commitsBehind;
  const hasFiles = check?.changedFiles ?? check?.lastKnown?.changedFiles;
  return { commits: hasCommits && stored ? stored.commits : [], files: hasFiles && stored ? stored.files : NO_CHANGES };
}

/** Returns a function that tells whether an indexed file was modified or removed in the source when last seen. */
export function upstreamLookup(repo: RepoRecord, stored: Missing | undefined): (path: string) => Upstream {
  const { files } = missingOf(repo, stored);
  const [modified, removed] = [new Set(files.modified), new Set(files.removed)];
  const otherwise = freshnessOf(repo).changedFiles === null ? 'unknown' : 'same';
  return (path) => (modified.has(path) ? 'modified' : removed.has(path) ? 'removed' : otherwise);
}
