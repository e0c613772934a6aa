import { matchLines } from '../src/core/query/pattern';
import { serve } from '../src/threads/worker-link';

serve({ matchLines });
