import { hash } from 'node:crypto'
import type { Db } from '../../contracts/index.ts'
import type { ServerEntry } from './config.ts'
import type { Tool } from './connection.ts'

/** Caches each server's tool list. Most clients list tools only once, possibly before the server has started. */
export interface ToolCache {
  readTools(server: string, entry: ServerEntry): Tool[]
  writeTools(server: string, entry: ServerEntry, tools: Tool[]): Promise<unknown>
}

/** Only a digest is stored, because `entry` may contain secrets. */
const hashEntry = (entry: ServerEntry): string => hash('sha256', JSON.stringify(entry), 'base64url')

export function openToolCache(db: Db, pluginName: string): ToolCache {
  db.migrate(pluginName, [
    'CREATE TABLE bridge_tools (server TEXT PRIMARY KEY, entry_digest TEXT NOT NULL, tools TEXT NOT NULL) STRICT',
  ])
  const select = db.prepare<{ tools: string }>('SELECT tools FROM bridge_tools WHERE server = ? AND entry_digest = ?')
  const upsert = db.prepare('INSERT OR REPLACE INTO bridge_tools VALUES (?, ?, ?)')
  return {
    readTools: (server, entry) => JSON.parse(select.get(server, hashEntry(entry))?.tools ?? '[]'),
    writeTools: (server, entry, tools) => db.write(() => upsert.run(server, hashEntry(entry), JSON.stringify(tools))),
  }
}
