import { hash } from 'node:crypto'

/** Cursor drops a tool whose name and server name together exceed 60 characters. Models accept 64. */
const MAX_NAME_LENGTH = 60 - 'backchannel'.length
const sanitizeName = (name: string): string => name.replaceAll(/[^\w-]/g, '_')

/** Returns the name that agents see for a server's tool: the first candidate that is short enough and not taken. */
export function allocateToolName(
  { server, prefix, tool }: { server: string; prefix?: string; tool: string },
  isTaken: (name: string) => boolean,
): string {
  const qualifiedName = sanitizeName(`${server}__${tool}`)
  const isAvailable = (name: string): boolean => name.length > 0 && name.length <= MAX_NAME_LENGTH && !isTaken(name)
  let name = [prefix === undefined ? qualifiedName : sanitizeName(prefix + tool), qualifiedName].find(isAvailable)
  for (let attempt = 0; !name; attempt++) {
    const hashSuffix = hash('sha256', JSON.stringify([server, tool, attempt])).slice(0, 6)
    name = [`${qualifiedName.slice(0, MAX_NAME_LENGTH - hashSuffix.length - 1)}_${hashSuffix}`].find(isAvailable)
  }
  return name
}
