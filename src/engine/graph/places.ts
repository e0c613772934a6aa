import { type Edge, fileOf, type GraphNode, isSymbol } from '../../core/graph/relations';
import { roleOf } from '../../core/inclusion/role';
import { fileName } from '../../core/paths';
import type { Affected, Place, Related } from '../api';

export function placeOf(node: GraphNode): Place {
  if (!isSymbol(node)) return { name: fileName(node.path), kind: 'file', path: node.path, line: 1 };
  const { name, kind, file, line, endLine, container } = node;
  return { name, kind, path: file.path, line, endLine, ...(container && { container }) };
}

export function relatedOf({ node, resolved }: Edge): Related {
  const { path, language } = fileOf(node);
  return { ...placeOf(node), resolved, isTest: roleOf(path, language) === 'test' };
}

export function affectedOf(edge: Edge & { distance: number }): Affected {
  return { ...relatedOf(edge), distance: edge.distance };
}
