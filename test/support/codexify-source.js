// Writes a Codexify directory, in the formats that its manual and source describe.
import { hash } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'

export const START = Date.UTC(2026, 5, 1)
export const PREAMBLE = '# Codexify Chat\n\nAppend your messages at the end.\nDo not edit what is above.\n'
export const ROLLOUT_PREAMBLE = '# Chat rollout\n\nReports, oldest first.\n\n'

export const getChatKey = (session) => hash('sha256', `codexify/openai-session/v1\0${session}`)

export function formatRecord(role, id, body, at = START) {
  const start = `<!-- codexify-${role}-message:v1:start id="${id}"${at ? ` created_at_ms="${at}" tool_call_count="3"` : ''} -->`
  return `\n\n${start}\n\n## ${role[0].toUpperCase()}${role.slice(1)}\n\n${body}\n\n<!-- codexify-${role}-message:v1:end id="${id}" -->\n`
}

export function formatReport(id, status, progress, nextSteps, at = START) {
  const header = JSON.stringify({ request_id: id, digest: 'd', created_at_ms: at, work_calls: 25 })
  const body = `### Status\n${status}\n\n### Progress\n${progress}\n\n### Next steps\n${nextSteps}`
  return `<!-- chat-rollout:v1 ${header} -->\n## 2026-06-01 00:00:00 UTC\n\n${body}\n\n<!-- chat-rollout:v1:end -->\n`
}

/** The offset at the end of these parts of a transcript. */
export const getOffsetAfter = (...parts) => Buffer.byteLength(PREAMBLE + parts.join(''))
export const createQueueFile = (...texts) => ({
  messages: texts.map((markdown) => ({
    id: markdown.replaceAll(/\W/g, '-'),
    markdown,
    attachment_ids: [],
    revision: 1,
  })),
})

export function writeTree(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true })
    writeFileSync(
      join(root, name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    )
  }
}

/** Both sides have read every record, unless `files` has another cursor. Returns the chat's directory. */
export function writeChat(root, session, parts, files = {}, projectRoot = '/nowhere/app') {
  const project = `${basename(projectRoot)}-${hash('sha256', projectRoot).slice(0, 12)}`
  const directory = join(root, 'projects', project, 'chats', getChatKey(session))
  const text = PREAMBLE + parts.join('')
  const end = Buffer.byteLength(text)
  const cursor = {
    offset: end,
    deliveredThrough: end,
    ownerReadThrough: end,
    customTitle: session,
    lastAgentCallAtMs: START,
  }
  writeTree(directory, { 'CHAT.md': text, 'cursor.json': cursor, ...files })
  return directory
}
