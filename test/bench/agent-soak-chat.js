// The turns of one chat in the agent soak, and the script of its model.
import { randomUUID } from 'node:crypto'
import { existsSync, readlinkSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { listProcesses } from '../../plugins/lib/process-table.ts'

const STEP_TIMEOUT_MS = 120_000
const POLL_INTERVAL_MS = 500
const MARKER_FILE = 'started'
const COMMANDS = {
  short: 'touch output.txt && seq 100',
  long: `node -e "fs.writeFileSync('${MARKER_FILE}', ''); setTimeout(() => {}, 300000)"`,
}
/** Random, because Gemini CLI ends a turn whose text repeats itself. */
const createReply = () => Array.from({ length: 20 }, () => `- Checked \`${randomUUID()}\`.`).join('\n')

/** Each message names its task and has a unique id, as in "task-short message-12.". */
export const createScript = (createCommandStep) =>
  async function* (prompt) {
    // An agent may prepend instructions or an interrupted prompt.
    const task = [...prompt.matchAll(/task-(\w+)/g)].at(-1)?.[1]
    if (task in COMMANDS) yield createCommandStep(COMMANDS[task])
    return createReply()
  }

async function waitForResult(description, getResult) {
  for (const deadline = Date.now() + STEP_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_INTERVAL_MS)) {
    const result = await getResult()
    if (result) return result
  }
  throw new Error(`Timed out after ${STEP_TIMEOUT_MS} ms while waiting for ${description}.`)
}

/** Returns the scenarios of `chat` by name. Each resolves when the chat is idle again. */
export function createScenarios({ chat, directory, servicePid, messageLog }) {
  const markerPath = join(directory, MARKER_FILE)
  const waitForApproval = () => waitForResult('an approval', async () => (await chat.act('approval.list')).approvals[0])
  const waitUntilIdle = () => waitForResult('the status idle', async () => (await chat.summary()).status === 'idle')

  async function sendTask(task, mode) {
    const messageId = messageLog.createId()
    await chat.send(`task-${task} ${messageId}.`, mode)
    return messageId
  }

  async function waitForTurnEnd(messageId) {
    await waitForResult(`${messageId} at the model`, () => messageLog.hasArrived(messageId))
    await waitUntilIdle()
  }

  async function decideApproval(decision) {
    const { id } = await waitForApproval()
    await chat.act('approval.respond', { chatId: undefined, id, decision })
  }

  async function runShortCommand(decision) {
    const messageId = await sendTask('short')
    await decideApproval(decision)
    await waitForTurnEnd(messageId)
  }

  async function startLongCommand() {
    rmSync(markerPath, { force: true })
    await sendTask('long')
    await decideApproval('allow')
    await waitForResult('the start of the command', () => existsSync(markerPath))
  }

  async function findAgentPid() {
    const isAgent = ({ pid, parentId, variables }) =>
      parentId === servicePid &&
      variables.some((variable) => variable.startsWith('BACKCHANNEL_WAKE=')) &&
      readlinkSync(`/proc/${pid}/cwd`) === directory
    return (await listProcesses()).find(isAgent).pid
  }

  return {
    text: async () => waitForTurnEnd(await sendTask('text')),
    allow: () => runShortCommand('allow'),
    deny: () => runShortCommand('deny'),

    async steer() {
      await sendTask('short')
      await waitForApproval()
      const messageId = await sendTask('text', 'steer')
      await decideApproval('allow')
      await waitForTurnEnd(messageId)
    },

    async interrupt() {
      await startLongCommand()
      await waitForTurnEnd(await sendTask('text', 'interrupt'))
    },

    async kill() {
      await startLongCommand()
      process.kill(await findAgentPid(), 'SIGKILL')
      await waitForResult('the report of the exit', async () => (await chat.messages()).at(-1).role === 'warning')
      await waitForTurnEnd(await sendTask('text', 'steer'))
    },
  }
}
