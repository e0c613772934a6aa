import { REGEX_TASKS } from '../src/core/query/matcher';
import { serve } from '../src/threads/web-worker';

serve(REGEX_TASKS);
