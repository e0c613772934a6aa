/** Finds the strings that an element will show, and makes each safe to show. */
import { displayText } from '../core/bidi';
import { reactText } from './elements';

type Props = Record<string, unknown>;

const SHOWN_ATTRIBUTES = ['title', 'alt', 'placeholder', 'label', 'aria-label'];
/** These tags cannot contain elements, so their text is escaped as a plain string. */
const TEXT_ONLY_TAGS = new Set<unknown>(['option', 'title']);
/** The text of these tags is data, which must not change. */
const DATA_TAGS = new Set<unknown>(['style', 'script', 'textarea']);

/** Returns the very same value if no string in it changes. */
export function safeChildren(
  children: unknown,
  show: (text: string, key?: string) => unknown = reactText,
  key?: string,
): unknown {
  if (typeof children === 'string') return show(children, key);
  if (!Array.isArray(children)) return children;
  const shown = children.map((child, i) => safeChildren(child, show, `text ${i}`));
  return shown.some((child, i) => child !== children[i]) ? shown : children;
}

/** The children of components are changed too, since a library's component does not use our JSX runtime. */
export function safeProps(type: unknown, props: Props): Props {
  let safe = props;
  const put = (name: string, value: unknown): void => {
    if (value !== props[name]) safe = { ...safe, [name]: value };
  };
  if (!DATA_TAGS.has(type))
    put('children', safeChildren(props.children, TEXT_ONLY_TAGS.has(type) ? displayText : reactText));
  if (typeof type !== 'function')
    for (const name of SHOWN_ATTRIBUTES) if (typeof props[name] === 'string') put(name, displayText(props[name]));
  return safe;
}
