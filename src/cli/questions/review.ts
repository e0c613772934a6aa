import type { Review } from '../../engine/api';
import type { QueryContext } from '../session';
import { scopeNotices } from '../target';

export async function review({ service, repo, target, signal }: QueryContext, branch?: string): Promise<Review> {
  const found = await service.review(repo.id, { branch, signal });
  return { ...found, notices: [...scopeNotices(target), ...found.notices] };
}
