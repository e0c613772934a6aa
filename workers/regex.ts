import { backtrack } from '../src/core/query/backtrack';
import { serve } from '../src/threads/worker-link';

serve({ backtrack });
