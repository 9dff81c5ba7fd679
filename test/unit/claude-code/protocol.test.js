// Messages and inputs that the real program does not produce on demand.
import { PassThrough } from 'node:stream'
import * as fc from 'fast-check'
import { expect, it, vi } from 'vitest'
import { createSessionAdapter } from '../../../plugins/agents/claude-code/stream-json/adapter.ts'
import { buildGrantArgs } from '../../../plugins/agents/claude-code/stream-json/grants.ts'
import {
  buildApprovalRequest,
  buildPermissionResult,
} from '../../../plugins/agents/claude-code/stream-json/permissions.ts'
import { applyPlanTool, formatPlan } from '../../../plugins/agents/claude-code/stream-json/plan.ts'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'

const OPTIONS = { directory: '/project', extraArgs: [], instructions: 'Ours.', mcp: { toolNames: [] } }

async function openFakeSession(options) {
  const messages = new PassThrough({ objectMode: true })
  const sentMessages = []
  function send(message) {
    sentMessages.push(message)
    if (message.type !== 'control_request') return
    messages.write({ type: 'control_response', response: { subtype: 'success', request_id: message.request_id } })
  }
  const session = await createSessionAdapter().open({ ...OPTIONS, ...options, spawn: async () => ({ send, messages }) })
  async function replay(...replayedMessages) {
    for (const message of replayedMessages) messages.write(message)
    messages.end()
    return (await Array.fromAsync(session.events)).filter(({ type }) => type !== 'capabilities')
  }
  return { session, sent: sentMessages, replay }
}

it('ignores unknown and malformed messages, and answers an unknown request with an error', async () => {
  const { sent, replay } = await openFakeSession()
  const events = await replay(
    { type: 'novelty' },
    { type: 'system', subtype: 'novelty' },
    { type: 'assistant' },
    { type: 'control_response' },
    { type: 'control_request', request_id: 'r', request: { subtype: 'novelty' } },
    { type: 'system', subtype: 'init' },
    { type: 'result', result: 'Done.' },
  )
  expect(events).toEqual([{ type: 'turn_start' }, { type: 'turn_end', status: 'completed', reply: 'Done.' }])
  expect(sent.at(-1).response).toMatchObject({ subtype: 'error', request_id: 'r' })
})

it('ends a turn whose prompt is cancelled in the queue, and takes no prompt after the exit', async () => {
  const { session, replay } = await openFakeSession()
  await session.sendPrompt({ id: 'p', text: 'Hello.' })
  expect(await replay({ type: 'command_lifecycle', command_uuid: 'p', state: 'cancelled' })).toEqual([
    { type: 'turn_start' },
    { type: 'discarded', promptId: 'p' },
    { type: 'turn_end', status: 'interrupted' },
  ])
  await expect(session.sendPrompt({ id: 'q', text: 'Hello.' })).rejects.toHaveProperty('failure.isPromptUnread', true)
})

it('names an image of an unsupported type by its path, and rejects a missing image', async () => {
  const { session, sent } = await openFakeSession()
  await session.sendPrompt({ id: 'p', text: '', images: [{ path: '/a.heic', mimeType: 'image/heic' }] })
  expect(sent.at(-1).message.content).toEqual([{ type: 'text', text: 'Attached file: /a.heic' }])
  const prompt = { id: 'q', text: '', images: [{ path: '/missing/a.png', mimeType: 'image/png' }] }
  expect(await session.steer(prompt)).toBe(false)
  await expect(session.sendPrompt(prompt)).rejects.toThrow('/missing/a.png')
})

it.for(['--output-format=json', '--resume', '-c', '--bg'])('refuses %s by name before it starts', async (argument) => {
  const spawn = vi.fn()
  const openPromise = createSessionAdapter().open({ ...OPTIONS, spawn, extraArgs: ['--add-dir', '/a', argument] })
  await expect(openPromise).rejects.toMatchObject({
    failure: { cause: 'unsupported', message: expect.stringContaining(`"${argument.split('=')[0]}"`) },
  })
  expect(spawn).not.toHaveBeenCalled()
})

it("keeps the owner's appended system prompt", async () => {
  const directory = createTempDirectory()
  writeTestFile(directory, 'prompt.md', 'Theirs.')
  const { sent } = await openFakeSession({ directory, extraArgs: ['--append-system-prompt-file=prompt.md'] })
  expect(sent[0].request.appendSystemPrompt).toBe('Ours.\n\nTheirs.')
})

it('grants only for the session, only on allow_for_chat, and never the bypass mode', async () => {
  const suggestion = fc.record({
    type: fc.constantFrom('addRules', 'replaceRules', 'setMode', 'addDirectories'),
    destination: fc.constantFrom('userSettings', 'projectSettings', 'localSettings', 'session'),
    mode: fc.constantFrom('acceptEdits', 'bypassPermissions'),
    behavior: fc.constantFrom('allow', 'deny'),
  })
  const decision = fc.constantFrom('allow', 'allow_for_chat', 'deny')
  await fc.assert(
    fc.property(fc.array(suggestion), decision, (suggestions, decision) => {
      const request = { tool_name: 'Bash', input: {}, permission_suggestions: suggestions }
      const { updatedPermissions = [] } = buildPermissionResult(request, { decision })
      if (decision !== 'allow_for_chat') expect(updatedPermissions).toEqual([])
      expect(updatedPermissions.filter(({ destination }) => destination !== 'session')).toEqual([])
      expect(updatedPermissions.some(({ type, mode }) => type === 'setMode' && mode !== 'acceptEdits')).toBe(false)
    }),
  )
})

it('restores no rule that the command line could split', () => {
  const rules = ['npm test *', 'echo ") Edit ("'].map((ruleContent) => ({ toolName: 'Bash', ruleContent }))
  expect(buildGrantArgs({ type: 'addRules', rules })).toEqual(['--allowedTools=Bash(npm test *)'])
})

it("shows another tool's whole input, and says when a file that it cannot show is replaced", () => {
  const input = { title: 'Bug', body: 'x'.repeat(50_000) }
  const { title, details } = buildApprovalRequest({ tool_name: 'mcp__tracker__create_issue', input }, '/project')
  expect([title, JSON.parse(details)]).toEqual(['Use tracker: create_issue', input])

  const directory = createTempDirectory()
  writeTestFile(directory, 'large.txt', 'x'.repeat(5 * 1024 * 1024))
  const request = { tool_name: 'Write', input: { file_path: 'large.txt', content: 'small\n' } }
  expect(buildApprovalRequest(request, directory)).toMatchObject({
    diff: expect.stringContaining('+small'),
    details: expect.stringContaining('replaces the whole file'),
  })
})

it('formats the list of TodoWrite as a task list', () => {
  const todos = [
    { content: 'Fix', status: 'completed' },
    { content: 'Test', status: 'in_progress' },
  ]
  expect(formatPlan(applyPlanTool(new Map(), { name: 'TodoWrite', input: { todos } }))).toEqual({
    title: 'Plan: 1 of 2 done',
    output: '- [x] Fix\n- [ ] Test',
  })
})
