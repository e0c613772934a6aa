import { useMemo } from 'react';
import { tidemark } from '../../client/page-api';
import { type Highlighter, highlighter, type Span } from '../../core/keyword/highlight';
import { useLoaded, useObserved } from '../controls/hooks';
import { resultTerms } from '../search/result-terms';

export interface QueryMarks {
  /** Finds the query's words in a text. */
  highlight: Highlighter;
  /** Where the query's phrases and regexes match the file. */
  spans: readonly Span[];
}

/** The marks change with the results, not with each keystroke. Undefined until a query has been answered. */
export function useQueryMarks(query: string, text: string | undefined): QueryMarks | undefined {
  const { q, terms, hasPatterns } = useObserved(resultTerms);
  const isWanted = query.trim() !== '' && q !== '' && text !== undefined;
  const { value } = useLoaded(async () => {
    return isWanted ? { text, spans: hasPatterns ? await tidemark.findInText(q, text) : [] } : undefined;
  }, [q, hasPatterns, text, isWanted]);
  const words = terms.join('\n');
  return useMemo(
    () =>
      isWanted && value?.text === text ? { highlight: highlighter(words.split('\n')), spans: value.spans } : undefined,
    [isWanted, value, text, words],
  );
}
