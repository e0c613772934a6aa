import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface Props extends ComponentProps<'button'> {
  icon: LucideIcon;
  label: string;
  spinning?: boolean;
}

export function IconButton({ icon: Icon, label, spinning, ...button }: Props): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...button}>
      <Icon size={15} className={spinning ? 'spinning' : undefined} />
    </button>
  );
}
