/** What a branch is compared against. Undefined on the default branch, or where none is known. */
export function branchBase({ ref, defaultBranch }: { ref: string | null; defaultBranch?: string }): string | undefined {
  return defaultBranch && ref !== defaultBranch ? `ref:${defaultBranch}` : undefined;
}
