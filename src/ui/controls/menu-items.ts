import type { LucideIcon } from 'lucide-react';

export type MenuItem = { icon: LucideIcon; label: string } & ({ run(): void } | { href: string });

/** Groups are separated by a divider. Falsy items are left out. */
export type MenuGroups = (MenuItem | false | null | undefined)[][];
