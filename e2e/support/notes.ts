/** The messages of a search's `notes`. */
export const messagesOf = (notes) => notes.map(({ message }) => message);
