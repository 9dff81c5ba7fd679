// The operations of a session, as requests to Codex.
import type { AgentSession, Prompt, SessionOptions } from '../../../contracts/index.ts'
import { createSessionError } from '../../../lib/session-error.ts'
import { INVALID_REQUEST, RpcError, type RpcClient } from '../rpc-client.ts'
import { buildCommands, listModels, listSkills, type Skill } from './capabilities.ts'
import { createEventStream } from './event-stream.ts'
import { throwSessionError } from './failures.ts'
import { buildTextInput } from './messenger.ts'
import type { Thread } from './thread.ts'
import type { RunningCommand } from './timeline-tracker.ts'

function buildMessage({ id, text, images = [] }: Prompt, extraInput: object[] = []): object {
  const imageInput = images.map(({ path }) => ({ type: 'localImage', path }))
  return { clientUserMessageId: id, input: [...(text ? [buildTextInput(text)] : []), ...imageInput, ...extraInput] }
}

/** Resolves with `false` if Codex rejects `request` as invalid, as when its turn has ended. */
async function isAccepted(request: Promise<unknown>): Promise<boolean> {
  try {
    await request
    return true
  } catch (error) {
    if (error instanceof RpcError && error.code === INVALID_REQUEST) return false
    throw error
  }
}

/** `turn/interrupt` leaves commands running. */
async function terminateCommand(client: RpcClient, { threadId, itemId }: RunningCommand): Promise<void> {
  type Terminals = { data: { itemId: string; processId: string }[] }
  const { data } = await client.sendRequest<Terminals>('thread/backgroundTerminals/list', { threadId })
  const processId = data.find((terminal) => terminal.itemId === itemId)?.processId
  if (processId) await client.sendRequest('thread/backgroundTerminals/terminate', { threadId, processId })
}

export function createSession(
  client: RpcClient,
  thread: Thread,
  { directory, instructions, grants }: SessionOptions,
): AgentSession {
  const threadId = thread.id
  const stream = createEventStream(client, threadId, directory, grants)
  // Unlike `developerInstructions`, this keeps the owner's instructions and reaches a resumed thread. Codex adds it to
  // the conversation only when it changes.
  const additionalContext = instructions ? { backchannel: { kind: 'application', value: instructions } } : undefined

  // A session works without these lists.
  const skills = listSkills(client).catch(() => new Map<string, Skill>())
  void Promise.all([listModels(client).catch(() => undefined), skills]).then(([models, skillsByName]) =>
    stream.emit({ type: 'capabilities', capabilities: { models, commands: buildCommands(skillsByName.values()) } }),
  )

  async function requestTurn(method: string, params: object, commandPromptId?: string): Promise<void> {
    stream.ensureTurn().commandPromptId = commandPromptId
    await client.sendRequest(method, { threadId, ...params }).catch((error: unknown) => {
      stream.cancelTurn()
      throwSessionError(error)
    })
  }

  async function steer(prompt: Prompt): Promise<boolean> {
    const turn = stream.getTurn()
    const expectedTurnId = await turn?.started.promise
    if (!turn || !expectedTurnId) return false
    const params = { threadId, expectedTurnId, ...buildMessage(prompt) }
    if (!(await isAccepted(client.sendRequest('turn/steer', params)))) return false
    turn.acceptedSteerIds.push(prompt.id)
    return stream.getTurn() === turn || turn.receivedPromptIds.has(prompt.id)
  }

  async function runCommand(name: string, prompt: Prompt): Promise<void> {
    const createError = (reason: string): Error =>
      createSessionError({ cause: 'unsupported', message: `/${name} ${reason} in Codex.`, isPromptUnread: true })
    const skill = (await skills).get(name)
    if (skill) {
      const text = `$${name} ${prompt.text}`.trim()
      const message = buildMessage({ ...prompt, text }, [{ type: 'skill', name, path: skill.path }])
      return requestTurn('turn/start', { ...message, additionalContext })
    }
    if (name !== 'compact' && name !== 'review') throw createError('is not a command')
    if (prompt.images?.length) throw createError('takes no images')
    if (name === 'review') {
      const target = prompt.text ? { type: 'custom', instructions: prompt.text } : { type: 'uncommittedChanges' }
      return requestTurn('review/start', { target }, prompt.id)
    }
    if (prompt.text) throw createError('takes no arguments')
    return requestTurn('thread/compact/start', {}, prompt.id)
  }

  async function interrupt(): Promise<void> {
    await stream.getTurn()?.started.promise
    const commands = stream.timeline.interruptCommands()
    const requests = Array.from(stream.turnIds, ([id, turnId]) =>
      client.sendRequest('turn/interrupt', { threadId: id, turnId }),
    )
    await Promise.all(requests.map(isAccepted))
    await Promise.all(commands.map((command) => isAccepted(terminateCommand(client, command))))
  }

  return {
    id: threadId,
    events: stream.events,
    sendPrompt: (prompt) => requestTurn('turn/start', { ...buildMessage(prompt), additionalContext }),
    steer,
    runCommand,
    respond: (requestId, response) => stream.approvals.respond(requestId, response),
    async setAccess(access) {
      await thread.setAccess(access).catch(throwSessionError)
      return 'next_turn'
    },
    interrupt,
    // Codex saves each item as it completes.
    async close() {},
  }
}
