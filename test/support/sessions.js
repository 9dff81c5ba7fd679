import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { getProcessStartTime } from '../../plugins/lib/process-table.ts'
import { createTempDirectory } from './directories.js'
import { startService } from './service.js'
import { createSessionPlugin } from './session-plugin.js'

export { createSessionPlugin }

/** A new chat with the agent `scripted`, in a project of its own. */
export async function createSessionChat(service, directory, project = 'app') {
  return openSessionChat(service, (await service.act('chat.create', { agent: 'scripted', project })).chatId, directory)
}

/** The chat, with the means to observe and control its agent's process in `directory`. */
export function openSessionChat(service, chatId, directory) {
  const chat = service.chatWith(chatId)
  const readFile = (name) => (existsSync(join(directory, name)) ? readFileSync(join(directory, name), 'utf8') : '')
  const readLog = (name) =>
    readFile(name)
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
  const listRequests = (method) => readLog('requests.jsonl').filter((request) => request.method === method)
  return {
    ...chat,
    directory,
    readFile,
    readLog,
    listRequests,
    listPrompts: () => listRequests('prompt').map(({ text }) => text),
    writeFile: (name, content = '') => writeFileSync(join(directory, name), content),
    getWakeStatus: () => chat.act('wake.status'),
    isProcessAlive: (index = -1) => !!getProcessStartTime(listRequests('open').at(index).pid),
    waitForLastText: (text) => expect.poll(async () => (await chat.texts()).at(-1)).toEqual(text),
    waitForReceipts: (...receipts) => expect.poll(chat.receipts).toEqual(receipts),
    waitForTurnEnd: () => expect.poll(async () => (await chat.act('workspace.get')).agentProcess).toBe('exited'),
  }
}

export async function startSessionChat({ overrides, entry, plugins = [], config, start = startService } = {}) {
  const projects = { app: createTempDirectory(), other: createTempDirectory() }
  const service = await start({
    plugins: [createSessionPlugin(overrides), ...plugins],
    config: { projects, commandAgents: entry && { scripted: entry }, ...config },
  })
  return {
    service,
    chat: await createSessionChat(service, projects.app),
    createOtherChat: () => createSessionChat(service, projects.other, 'other'),
  }
}
