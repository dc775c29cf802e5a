/**
 * Whether a command line is that of a window's extension host, in desktop VS Code or an editor that is built on it.
 * It is the only one of the editor's Node helpers with `--inspect-port`.
 */
export function isExtensionHost(line: string): boolean {
  return line.includes('=node.mojom.NodeService') && line.includes(' --inspect-port=');
}
