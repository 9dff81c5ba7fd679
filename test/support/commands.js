import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createTempDirectory } from './directories.js'

const SCRIPT = join(import.meta.dirname, 'command-agent.js')

/** The config for command-agent.js as the agent `script`, in the project `app`, and its runs so far. */
export function createCommandAgent(entry) {
  const directory = createTempDirectory()
  const logFile = join(directory, 'runs.jsonl')
  const buildArgv = (verb) => [process.execPath, SCRIPT, verb, '${session}']
  return {
    directory,
    config: {
      projects: { app: directory },
      commandAgents: { script: { start: buildArgv('start'), resume: buildArgv('resume'), ...entry } },
    },
    daemon: () => Number(readFileSync(join(directory, 'daemon.pid'), 'utf8')),
    runs: () =>
      existsSync(logFile)
        ? readFileSync(logFile, 'utf8')
            .split('\n')
            .filter(Boolean)
            .map((line) => JSON.parse(line))
        : [],
  }
}

export async function createCommandChat(service) {
  const { chatId } = await service.act('chat.create', { agent: 'script', project: 'app' })
  const chat = service.chatWith(chatId)
  return {
    ...chat,
    status: () => chat.act('wake.status'),
    texts: async () => (await chat.messages()).map(({ text }) => text),
  }
}
