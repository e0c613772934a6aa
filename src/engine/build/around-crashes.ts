import { hasCode } from '../../core/errors';
import type { Analysers, Analysis, AnalysisInput, AnalysisRequest } from '../ports';

/** Bisects a batch that crashes its worker until one file is left, and then analyses that file without a parser. */
export async function analyseAroundCrashes(
  analysers: Analysers,
  request: AnalysisRequest,
  signal: AbortSignal,
  record: (analysis: Analysis) => Promise<void>,
  crashedAlone = false,
): Promise<void> {
  const { files } = request;
  const again = (part: AnalysisInput[]): Promise<void> =>
    analyseAroundCrashes(analysers, { ...request, files: part }, signal, record, files.length === 1);
  try {
    await record(await analysers.analyse(request, signal));
  } catch (error) {
    if (!hasCode(error, 'worker-crashed') || files[0].unparsed) throw error;
    // A worker can also die by chance, and what is stored must not depend on that: a file gets a second try.
    if (files.length === 1) return again([{ ...files[0], unparsed: crashedAlone }]);
    await again(files.slice(0, files.length >> 1));
    await again(files.slice(files.length >> 1));
  }
}
