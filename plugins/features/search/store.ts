import type { Db, Message } from '../../contracts/index.ts'
import { countParts, getPartText } from './parts.ts'
import { toIndexableText, type Query } from './tokenizer.ts'

// The index is contentless. The chat id is indexed as a term, so a search in one chat skips other chats' entries.
// Long messages have a separate index, because a query's terms may match different parts of one message.
const migrations = [
  `CREATE TABLE search_entries (id INTEGER PRIMARY KEY, chatId TEXT NOT NULL, seq INTEGER NOT NULL, partsLeft INTEGER NOT NULL, UNIQUE (chatId, seq)) STRICT;
  CREATE VIRTUAL TABLE search_index USING fts5(text, chat, content = '', contentless_delete = 1, tokenize = 'ascii', prefix = '3');
  CREATE VIRTUAL TABLE search_parts USING fts5(text, chat, content = '', contentless_delete = 1, tokenize = 'ascii', prefix = '3');
  CREATE VIRTUAL TABLE search_terms USING fts5vocab(search_index, instance)`,
  // FTS5's automerge blocks for up to 500 ms. `runMergeStep` merges incrementally instead.
  `INSERT INTO search_index (search_index, rank) VALUES ('automerge', 0);
  INSERT INTO search_parts (search_parts, rank) VALUES ('automerge', 0)`,
  `-- Has its one row while the index may hold words of removed entries. Earlier versions left such words.
  CREATE TABLE search_compaction (id INTEGER PRIMARY KEY CHECK (id = 1)) STRICT;
  -- An index that was never written has two rows of data.
  INSERT INTO search_compaction SELECT 1
  WHERE EXISTS (SELECT 1 FROM search_index_data LIMIT 1 OFFSET 2) OR EXISTS (SELECT 1 FROM search_parts_data LIMIT 1 OFFSET 2)`,
]

const MAX_COMPLETIONS = 128
/** A part's rowid is `entry id * MAX_PART_COUNT + part index`. No message reaches this many parts. */
export const MAX_PART_COUNT = 1024

export interface IndexEntry {
  id: number
  chatId: string
  seq: number
  /** The index of the first part that matches. */
  part: number
}

/** Restricts a search to `chatId`, or else to every chat that is not in `excludedChatIds`. */
interface SearchScope {
  chatId: string | undefined
  excludedChatIds: Iterable<string>
}

export type SearchStore = ReturnType<typeof openStore>

export function openStore(db: Db) {
  db.migrate('search', migrations)
  // Removing one chat's words takes an incremental compaction, so empty the index instead. The next start rebuilds it.
  db.declareScopeCleanup('search', {
    statements: [
      "INSERT INTO search_index (search_index) VALUES ('delete-all')",
      "INSERT INTO search_parts (search_parts) VALUES ('delete-all')",
      'DELETE FROM search_entries',
    ],
  })
  const insertEntry = db.prepare('INSERT INTO search_entries (chatId, seq, partsLeft) VALUES (?, ?, ?)')
  const insertText = db.prepare('INSERT INTO search_index (rowid, text, chat) VALUES (last_insert_rowid(), ?, ?)')
  const insertPart = db.prepare('INSERT INTO search_parts (rowid, text, chat) VALUES (?, ?, ?)')
  const decrementPartsLeft = db.prepare('UPDATE search_entries SET partsLeft = partsLeft - 1 WHERE id = ?')
  const selectLastEntry = db.prepare<{ id: number; seq: number; partsLeft: number }>(
    'SELECT id, seq, partsLeft FROM search_entries WHERE chatId = ? ORDER BY seq DESC LIMIT 1',
  )
  const selectNextTerm = db.prepare<{ term: string }>('SELECT term FROM search_terms WHERE term >= ? LIMIT 1')
  const selectMatches = db.prepare<IndexEntry>(`
    SELECT id, chatId, seq, 0 AS part FROM (
      SELECT rowid AS id FROM search_index WHERE search_index MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?
    ) JOIN search_entries USING (id) ORDER BY id DESC`)
  // `@searches` is a JSON array of MATCH expressions. Each must match at least one part of the message.
  const selectPartMatches = db.prepare<IndexEntry>(`
    SELECT id, chatId, seq, part FROM (
      SELECT search_parts.rowid / ${MAX_PART_COUNT} AS id, min(search_parts.rowid) % ${MAX_PART_COUNT} AS part
      FROM json_each(@searches) AS search CROSS JOIN search_parts ON search_parts MATCH search.value
      GROUP BY 1 HAVING count(DISTINCT search.key) = json_array_length(@searches)
    ) JOIN search_entries USING (id) WHERE id < @before ORDER BY id DESC LIMIT @limit`)

  /** Returns the indexed terms that start with `prefix`, or undefined if there are more than `MAX_COMPLETIONS`. */
  function listCompletions(prefix: string): string[] | undefined {
    const terms: string[] = []
    for (let row = selectNextTerm.get(prefix); row?.term.startsWith(prefix); row = selectNextTerm.get(`${row.term} `)) {
      if (terms.push(row.term) > MAX_COMPLETIONS) return undefined
    }
    return terms
  }

  // Terms contain no quotation marks, so a quoted term cannot be parsed as FTS5 syntax.
  const quotePhrase = (terms: string[]): string => `"${terms.join(' ')}"`
  const buildPrefixQuery = (terms: string[]): string => `${quotePhrase(terms)}*`

  /** An FTS5 prefix query reads every match before it returns one, whereas an OR of whole terms stops at the LIMIT. */
  function expandPrefixQuery(phrase: string[]): string {
    // A three-character prefix has too many completions, so it uses the prefix index.
    const completions = phrase.at(-1)!.length > 3 && listCompletions(phrase.at(-1)!)
    if (!completions) return buildPrefixQuery(phrase)
    return completions.length === 0
      ? quotePhrase(phrase)
      : `(${completions.map((term) => quotePhrase(phrase.with(-1, term))).join(' OR ')})`
  }

  return {
    /** Returns the seq of the first message that is not fully indexed. */
    getNextSeq(chatId: string): number {
      const { seq = 0, partsLeft } = selectLastEntry.get(chatId) ?? {}
      return partsLeft ? seq : seq + 1
    },

    /** Indexes the message, or its next part. Returns the number of characters indexed. */
    indexMessage(chatId: string, { seq, text }: Message): number {
      const partCount = countParts(text)
      if (partCount === 1) {
        insertEntry.run(chatId, seq, 0)
        insertText.run(toIndexableText(text), chatId)
        return text.length
      }
      if (selectLastEntry.get(chatId)?.seq !== seq) insertEntry.run(chatId, seq, partCount)
      const { id, partsLeft } = selectLastEntry.get(chatId)!
      const partText = getPartText(text, partCount - partsLeft)
      insertPart.run(BigInt(id * MAX_PART_COUNT + partCount - partsLeft), toIndexableText(partText), chatId)
      decrementPartsLeft.run(id)
      return partText.length
    },

    findEntries(
      { phrases, isLastTermPrefix }: Query,
      { chatId, excludedChatIds }: SearchScope,
      before: number,
      limit: number,
    ): IndexEntry[] {
      if (phrases.length === 0) return []
      const buildExpressions = (formatLastPhrase: (phrase: string[]) => string): string[] =>
        phrases.map((phrase, index) =>
          isLastTermPrefix && index === phrases.length - 1 ? formatLastPhrase(phrase) : quotePhrase(phrase),
        )
      const excludedChats = [...excludedChatIds].map((id) => quotePhrase([id])).join(' OR ')
      const chatFilter = chatId ? `AND chat: ${quotePhrase([chatId])}` : excludedChats && `NOT chat: (${excludedChats})`
      const addChatFilter = (expression: string): string => `text: (${expression}) ${chatFilter}`
      const shortMessageEntries = selectMatches.all(
        addChatFilter(buildExpressions(expandPrefixQuery).join(' AND ')),
        BigInt(before),
        limit,
      )
      const longMessageEntries = selectPartMatches.all({
        searches: JSON.stringify(buildExpressions(buildPrefixQuery).map(addChatFilter)),
        before,
        limit,
      })
      return [...shortMessageEntries, ...longMessageEntries].sort((a, b) => b.id - a.id).slice(0, limit)
    },
  }
}
