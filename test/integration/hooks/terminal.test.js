// The service's side of a Claude Code terminal. The test writes the files and sends the requests that the real program
// does; test/e2e/terminal.test.js runs that program.
import { randomUUID } from 'node:crypto'
import { appendFileSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, it, onTestFinished } from 'vitest'
import { getTexts } from '../../support/clients.js'
import { createSubdirectory } from '../../support/owner-shell.js'
import { killAndWait } from '../../support/processes.js'
import { startReceiver } from '../../support/receiver.js'
import { startService } from '../../support/service.js'
import { installProgram } from '../driver-command/support.js'

const PROMPT_STATUS = { status: 'waiting', waitingFor: 'permission prompt' }

async function startTerminalSession({ config, entrypoint = 'cli' } = {}) {
  // An agent is offered only while its program is on PATH. These tests need no working one.
  installProgram('claude', 'exit 1')
  const service = await startService({ config })
  const session_id = randomUUID()
  const child = execa('sleep', ['600'], { reject: false })
  onTestFinished(() => killAndWait(child))
  const sessionPath = join(createSubdirectory(homedir(), '.claude/sessions'), `${child.pid}.json`)
  const transcriptPath = join(createSubdirectory(homedir(), '.claude/projects/shop'), `${session_id}.jsonl`)
  const session = { pid: child.pid, sessionId: session_id, cwd: homedir(), entrypoint }
  const writeSession = (fields) => writeFileSync(sessionPath, JSON.stringify({ ...session, ...fields }))
  const appendRow = (row) => appendFileSync(transcriptPath, `${JSON.stringify(row)}\n`)
  writeSession({ status: 'busy' })
  appendRow(createTextRow('Before the session was connected.'))

  const call = service.conversation({ 'backchannel/session': session_id })
  const chat = service.chatWith((await call('chat_write', { message: 'On it.' })).chatId, call)
  if (entrypoint === 'cli') await expect.poll(async () => (await chat.summary()).wake).toBeDefined()

  async function postRequest(route, fields, signal) {
    const { origin, token } = service.agent()
    const headers = { authorization: `Bearer ${token}` }
    const body = JSON.stringify({ session_id, ...fields })
    return (await fetch(`${origin}/${route}`, { method: 'POST', headers, body, signal })).json()
  }
  const getWakePhase = async () => (await chat.act('wake.status')).phase
  const listApprovals = async () => (await chat.act('approval.list')).approvals
  const listItems = async () => (await chat.act('timeline.list')).items

  /** Sends two requests. The release of the older one shows that the service holds the newer one. */
  async function startWaitingHook(signal, parent_pid = child.pid) {
    const responses = [0, 1].map(() => postRequest('hook-wait', { parent_pid }, signal))
    const [index, result] = await Promise.race(responses.map(async (response, index) => [index, await response]))
    expect(result).toEqual({ action: 'exit' })
    return { response: responses[1 - index] }
  }
  async function completeTurn() {
    expect(await postRequest('hook', { hook_event_name: 'Stop' })).toEqual({})
    writeSession({ status: 'idle' })
  }
  async function openPrompt(command, signal) {
    writeSession(PROMPT_STATUS)
    const response = postRequest('hook-permission', { tool_name: 'Bash', tool_input: { command } }, signal)
    response.catch(() => {})
    await expect.poll(listApprovals).toContainEqual(expect.objectContaining({ command }))
    return { response }
  }
  /** Opens the same conversation in another process, as `claude --continue` does. */
  async function openSecondTerminal() {
    const secondChild = execa('sleep', ['600'], { reject: false })
    onTestFinished(() => killAndWait(secondChild))
    const { pid } = secondChild
    writeFileSync(join(dirname(sessionPath), `${pid}.json`), JSON.stringify({ ...session, pid, status: 'idle' }))
    return { child: secondChild, ...(await startWaitingHook(undefined, pid)) }
  }
  const queries = { getWakePhase, listApprovals, listItems }
  const steps = { writeSession, appendRow, postRequest, startWaitingHook, completeTurn, openPrompt, openSecondTerminal }
  return { service, chat, child, sessionPath, transcriptPath, ...queries, ...steps }
}

const createTextRow = (text) => ({ type: 'assistant', message: { content: [{ type: 'text', text }] } })
const pollSummary = (chat) => expect.poll(chat.summary)

describe('waking', () => {
  it('prompts only the newest hook, without the text of the message', async () => {
    const { chat, completeTurn, startWaitingHook } = await startTerminalSession()
    await completeTurn()
    const olderHook = await startWaitingHook()
    const newerHook = await startWaitingHook()
    expect(await olderHook.response).toEqual({ action: 'exit' })
    await chat.send('use metres')
    const { action, prompt } = await newerHook.response
    expect([action, prompt]).toEqual(['wake', expect.stringContaining('chat_read')])
    expect(prompt).not.toContain('metres')
    expect(await chat.receipts()).toEqual(['saved'])
    expect(getTexts(await chat.call('chat_read'))).toEqual(['use metres'])
  })

  it('reminds an agent that stops without fetching the message', async () => {
    const { chat, completeTurn, startWaitingHook, postRequest } = await startTerminalSession()
    await completeTurn()
    const { response } = await startWaitingHook()
    await chat.send('use metres')
    await response
    expect((await postRequest('hook', { hook_event_name: 'Stop' })).hookOutput.reason).toContain('chat_read')
    expect(getTexts(await chat.call('chat_read'))).toEqual(['use metres'])
  })

  it('defers a message until a hook waits, also across a restart', async () => {
    const { service, chat, completeTurn, startWaitingHook, postRequest, getWakePhase } = await startTerminalSession()
    await completeTurn()
    const { response } = await startWaitingHook()
    await service.restart()
    expect(await response).toEqual({ action: 'reconnect' })
    await chat.send('still there?')
    await expect.poll(getWakePhase).toMatch(/deferred/)
    expect((await postRequest('hook-wait')).action).toBe('wake')
  })

  it('completes a turn on a replayed Stop, but not while the terminal runs another', async () => {
    const { service, chat, writeSession, postRequest } = await startTerminalSession()
    const replayStop = () => postRequest('hook', { hook_event_name: 'Stop', is_replay: true })
    await chat.steer('first')
    await chat.call('chat_read')
    await chat.queue('second')
    await service.restart()
    expect([await replayStop(), await chat.queued()]).toEqual([{}, ['second']])
    await service.stop()
    writeSession({ status: 'idle' })
    await service.start()
    expect((await replayStop()).hookOutput.reason).toContain('chat_read')
    expect(getTexts(await chat.call('chat_read'))).toEqual(['second'])
  })

  it('leaves an unread message to the live session when the terminal closes', async () => {
    const { chat, completeTurn, writeSession, startWaitingHook } = await startTerminalSession()
    await completeTurn()
    const { response } = await startWaitingHook()
    await chat.send('use metres')
    await response
    writeSession({ sessionId: 'after-clear', status: 'idle' })
    await expect
      .poll(async () => (await chat.act('wake.history')).wakes)
      .toMatchObject([{ purpose: 'messages' }, { state: 'accepted' }])
  })

  it('does not continue a goal after Esc, but delivers a message', async () => {
    const { chat, writeSession, startWaitingHook } = await startTerminalSession()
    const { response } = await startWaitingHook()
    await chat.act('goal.set', { markdown: 'Ship' })
    await chat.act('goal.run')
    writeSession({ status: 'idle' })
    await pollSummary(chat).toMatchObject({ status: 'not_listening' })
    expect((await chat.act('wake.history')).wakes).toEqual([])
    await chat.steer('go on')
    expect((await response).action).toBe('wake')
  })

  it('releases a queued message after Esc, and does not repeat the interrupted one', async () => {
    const { chat, writeSession, startWaitingHook } = await startTerminalSession()
    const { response } = await startWaitingHook()
    await chat.steer('first')
    await chat.call('chat_read')
    writeSession({ status: 'idle' })
    await expect.poll(chat.receipts).toEqual(['acknowledged'])
    await chat.queue('second')
    expect((await response).action).toBe('wake')
    expect(getTexts(await chat.call('chat_read'))).toEqual(['second'])
  })

  it.each([
    ['damaged', (path) => writeFileSync(path, '{"pid":')],
    ['huge', (path) => writeFileSync(path, ' '.repeat(1_000_000))],
    ['gone', rmSync],
  ])('works when the session file is %s', async (_, corruptFile) => {
    const { chat, sessionPath, postRequest, startWaitingHook } = await startTerminalSession()
    const { response } = await startWaitingHook()
    corruptFile(sessionPath)
    await postRequest('hook', { hook_event_name: 'Stop' })
    await chat.send('next')
    expect((await response).action).toBe('wake')
  })

  it('ignores a run that is not interactive, and a session without a chat', async () => {
    const { chat, appendRow, postRequest, listItems } = await startTerminalSession({ entrypoint: 'sdk-cli' })
    appendRow(createTextRow('Not recorded.'))
    for (const fields of [{}, { session_id: 'unknown' }]) {
      expect(await postRequest('hook-wait', fields)).toEqual({ action: 'exit' })
      const event = { hook_event_name: 'PermissionRequest', ...fields }
      expect(await postRequest('hook', event)).toEqual({ needsInput: false })
    }
    expect([(await chat.summary()).wake, await listItems()]).toEqual([undefined, []])
  })

  it.each(['chat.delete', 'chat.handoff'])('releases the hooks after %s', async (actionName) => {
    const { service, chat, startWaitingHook, openPrompt } = await startTerminalSession()
    const hooks = [await startWaitingHook(), await openPrompt('npm publish')]
    const { continuationToken } = await chat.act(actionName)
    if (continuationToken) await service.conversation()('continue_task', { continuationToken })
    expect(await Promise.all(hooks.map(({ response }) => response))).toEqual([{ action: 'exit' }, {}])
  })
})

it('shows a turn that was started in the terminal as working before its first tool call has ended', async () => {
  const { chat, completeTurn, writeSession, startWaitingHook } = await startTerminalSession()
  await completeTurn()
  await startWaitingHook()
  await pollSummary(chat).toMatchObject({ status: 'idle' })
  writeSession({ status: 'busy' })
  await pollSummary(chat).toMatchObject({ status: 'working' })
  writeSession({ status: 'idle' })
  await pollSummary(chat).toMatchObject({ status: 'idle' })
})

it('keeps the queue private during a turn that was typed in the terminal, and wakes the agent after it', async () => {
  const { chat, completeTurn, writeSession, startWaitingHook } = await startTerminalSession()
  await completeTurn()
  const { response } = await startWaitingHook()
  await pollSummary(chat).toMatchObject({ status: 'idle' })
  writeSession({ status: 'busy' })
  await pollSummary(chat).toMatchObject({ status: 'working', holds: [{ name: 'terminal-turn' }] })
  await chat.queue('Later')
  expect(await chat.queued()).toEqual(['Later'])

  await completeTurn()
  expect(await response).toMatchObject({ action: 'wake' })
  expect(getTexts(await chat.call('chat_read'))).toEqual(['Later'])
})

describe('two terminals with one conversation', () => {
  it.each([
    ['the newer one', undefined, 'second'],
    ['the older one after the newer one has closed', 'second', 'first'],
    ['the newer one after the older one has closed', 'first', 'second'],
  ])('wakes %s', async (_, closedName, expectedName) => {
    const { chat, child, completeTurn, startWaitingHook, openSecondTerminal, postRequest } =
      await startTerminalSession()
    await completeTurn()
    const firstTerminal = { child, ...(await startWaitingHook()) }
    const terminals = { first: firstTerminal, second: await openSecondTerminal() }
    if (closedName) {
      await postRequest('hook', { hook_event_name: 'SessionEnd' })
      await killAndWait(terminals[closedName].child)
    }
    if (closedName === 'second') expect(await terminals.second.response).toEqual({ action: 'exit' })
    await chat.send('next')
    expect((await terminals[expectedName].response).action).toBe('wake')
  })

  it('stays with the one that has a running turn', async () => {
    const { chat, completeTurn, startWaitingHook, openPrompt, openSecondTerminal, listApprovals } =
      await startTerminalSession()
    const { response } = await startWaitingHook()
    await openPrompt('npm publish')
    await openSecondTerminal()
    expect(await listApprovals()).toHaveLength(1)
    await completeTurn()
    await chat.send('next')
    expect((await response).action).toBe('wake')
  })
})

describe('a permission prompt', () => {
  it("returns the owner's denial with its note", async () => {
    const { service, openPrompt, listApprovals } = await startTerminalSession()
    const { response } = await openPrompt('npm publish')
    await service.act('approval.respond', { id: (await listApprovals())[0].id, decision: 'deny', message: 'Not yet.' })
    expect((await response).hookOutput.hookSpecificOutput).toEqual({
      hookEventName: 'PermissionRequest',
      decision: { behavior: 'deny', message: expect.stringContaining('Not yet.') },
    })
  })

  it('loses its card when the terminal answers it, and raises no alert during the command', async () => {
    const { service, chat, writeSession, appendRow, openPrompt, listApprovals } = await startTerminalSession()
    const [first, second] = [await openPrompt('make one'), await openPrompt('make two')]
    const input = { command: 'make one' }
    appendRow({ type: 'call-started', name: 'Bash', input, timestamp: new Date().toISOString() })
    expect(await first.response).toEqual({})
    await expect.poll(listApprovals).toMatchObject([{ command: 'make two' }])
    writeSession({ status: 'busy' })
    expect(await second.response).toEqual({})
    service.clock.advance(10_000)
    await pollSummary(chat).toMatchObject({ status: 'working', needsOwner: false })
    expect((await chat.messages()).filter(({ role }) => role === 'warning')).toEqual([])
  })

  it('loses its card when the terminal is killed', async () => {
    const { chat, child, startWaitingHook, openPrompt, listApprovals } = await startTerminalSession()
    const controller = new AbortController()
    await startWaitingHook(controller.signal)
    const { response } = await openPrompt('npm publish')
    await killAndWait(child, 'SIGKILL')
    controller.abort()
    expect(await response).toEqual({})
    await expect.poll(listApprovals).toEqual([])
    await pollSummary(chat).toMatchObject({ needsOwner: false })
  })

  it('releases a hook for which the terminal shows no prompt', async () => {
    const { postRequest, listApprovals } = await startTerminalSession()
    expect(await postRequest('hook-permission', { tool_name: 'Bash', tool_input: { command: 'ls' } })).toEqual({})
    expect(await listApprovals()).toEqual([])
    expect((await postRequest('hook-permission', { tool_name: 'Bash' })).error.message).toContain('tool_input')
  })

  it('is repeated after a restart, and then has one card and one alert', async () => {
    const receiver = await startReceiver()
    const config = { agentChat: { notifications: { urls: [receiver.url] } } }
    const { service, chat, appendRow, openPrompt, postRequest, listApprovals } = await startTerminalSession({ config })
    const first_requested_at = Date.now()
    const hooks = [await openPrompt('make one'), await openPrompt('make two')]
    await service.restart()
    for (const { response } of hooks) expect(await response).toEqual({ action: 'reconnect' })

    // The terminal has answered the first prompt meanwhile. The second command was last run before its request.
    for (const [command, startedAt] of [
      ['make two', first_requested_at - 1],
      ['make one', Date.now()],
    ])
      appendRow({
        type: 'call-started',
        name: 'Bash',
        input: { command },
        timestamp: new Date(startedAt).toISOString(),
      })
    const repeatRequest = (command) =>
      postRequest('hook-permission', { tool_name: 'Bash', tool_input: { command }, first_requested_at })
    expect(await repeatRequest('make one')).toEqual({})
    const response = repeatRequest('make two')
    await expect.poll(listApprovals).toMatchObject([{ command: 'make two' }])
    service.clock.advance(60_000)
    await expect.poll(() => receiver.alerts).toHaveLength(1)
    await service.act('approval.respond', { id: (await listApprovals())[0].id, decision: 'allow' })
    expect((await response).hookOutput.hookSpecificOutput.decision.behavior).toBe('allow')
    expect((await chat.messages()).filter(({ role }) => role === 'warning')).toEqual([])
  })

  it('without a card raises an alert, also after a restart, until the terminal answers it', async () => {
    const receiver = await startReceiver()
    const config = { agentChat: { notifications: { urls: [receiver.url] } } }
    const { service, chat, writeSession } = await startTerminalSession({ config })
    writeSession(PROMPT_STATUS)
    await service.restart()
    await expect
      .poll(() => {
        service.clock.advance(1000)
        return receiver.alerts
      })
      .toMatchObject([{ title: expect.stringContaining('Needs your permission') }])
    expect(await chat.summary()).toMatchObject({ status: 'needs_owner', holds: [] })
    writeSession({ status: 'busy' })
    await pollSummary(chat).toMatchObject({ needsOwner: false })
  })
})

it('records only the new rows of the transcript, and skips those that are damaged or huge', async () => {
  const { chat, transcriptPath, appendRow, listItems } = await startTerminalSession()
  const toolUse = { type: 'tool_use', id: 'call-1', name: 'Bash', input: { command: 'rm -r build' } }
  const toolResult = { type: 'tool_result', tool_use_id: 'call-1', is_error: true, content: 'Rejected.' }
  appendFileSync(transcriptPath, '{"type":"assist\nnull\n{"type":"user"}\n')
  appendRow(createTextRow('x'.repeat(5_000_000)))
  appendRow({ type: 'assistant', message: { content: [toolUse] } })
  const splitRow = `${JSON.stringify(createTextRow('Done.'))}\n`
  appendRow({ type: 'user', message: { content: [toolResult] }, toolUseResult: 'User rejected tool use' })
  appendFileSync(transcriptPath, splitRow.slice(0, 20))
  await expect.poll(listItems).toMatchObject([{ title: 'rm -r build', status: 'denied' }])
  appendFileSync(transcriptPath, splitRow.slice(20))
  await expect.poll(listItems).toHaveLength(2)
  expect((await chat.act('timeline.get', { id: (await listItems())[1].id })).output).toBe('Done.')
})
