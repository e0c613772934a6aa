import { backtrack } from '../src/core/query/backtrack';
import { serve } from '../src/threads/web-worker';

serve({ backtrack });
