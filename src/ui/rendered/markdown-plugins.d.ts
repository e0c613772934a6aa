declare module 'markdown-it-footnote' {
  export default function footnote(markdown: unknown): void;
}

declare module 'markdown-it-emoji' {
  export function full(markdown: unknown, options: { shortcuts: Record<string, string> }): void;
}
