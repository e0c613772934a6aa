import type { ReactNode } from 'react';

export function PatternsField({
  label,
  name,
  patterns,
  example,
}: {
  label: string;
  name: string;
  patterns: string[];
  example: string;
}): ReactNode {
  return (
    <label>
      {label}
      <textarea name={name} rows={3} defaultValue={patterns.join('\n')} placeholder={example} spellCheck={false} />
    </label>
  );
}

export function readPatterns(form: FormData, name: string): string[] {
  return String(form.get(name))
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
