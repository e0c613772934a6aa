import type { ComponentProps, ReactNode } from 'react';

/** Unlike React's `action`, this does not reset the fields on submit, so that a mistake can be corrected. */
export function Form({ onSend, ...form }: { onSend(data: FormData): void } & ComponentProps<'form'>): ReactNode {
  return (
    <form
      {...form}
      onSubmit={(event) => {
        event.preventDefault();
        onSend(new FormData(event.currentTarget));
      }}
    />
  );
}
