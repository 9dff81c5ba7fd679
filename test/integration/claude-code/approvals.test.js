import { existsSync, globSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createToolStep } from '../../support/claude.js'
import { writeTestFile } from '../../support/directories.js'
import { createShellStep, createWriteFileStep } from '../../support/scripted-model.js'
import { ALLOW, getRequest, listSteps, startClaude } from './support.js'

const ALLOW_FOR_CHAT = { response: { decision: 'allow_for_chat' } }

it('allows a command for one conversation, also after a resume, and writes no settings file', async () => {
  const { open, steps, home, directory } = await startClaude()
  async function runCommand(agent, options) {
    steps.push(createShellStep('node -e 0'))
    return agent.runTurn('Run it.', options)
  }
  const firstAgent = await open()
  const [{ request, grants }] = (await runCommand(firstAgent, ALLOW_FOR_CHAT)).listEvents('approval')
  expect(request).toMatchObject({
    command: 'node -e 0',
    decisions: ['allow', 'allow_for_chat', 'deny'],
    chatScope: expect.stringContaining('node -e'),
  })
  const turn = await runCommand(firstAgent, ALLOW)
  expect(getRequest(turn)).toBeUndefined()
  expect(listSteps(turn)).toMatchObject([{ status: 'completed', exitCode: 0 }])
  await firstAgent.session.close()

  expect(getRequest(await runCommand(await open({ resumeId: firstAgent.session.id, grants }), ALLOW))).toBeUndefined()
  expect(getRequest(await runCommand(await open(), ALLOW))).toBeDefined()
  for (const cwd of [home, directory]) expect(globSync('.claude/settings*', { cwd })).toEqual([])
})

it("changes the permission mode while it runs, and returns to the owner's own", async () => {
  const { open, steps, home, directory } = await startClaude()
  mkdirSync(join(home, '.claude'))
  writeTestFile(home, '.claude/settings.json', { permissions: { defaultMode: 'dontAsk' } })
  const agent = await open({ access: 'edit' })
  function writeFile(name, options = ALLOW) {
    steps.push(createWriteFileStep(join(directory, name), 'text\n'))
    return agent.runTurn('Write it.', options)
  }
  const acceptedTurn = await writeFile('a.txt')
  expect([getRequest(acceptedTurn), listSteps(acceptedTurn)[0].status]).toEqual([undefined, 'completed'])

  expect(await agent.session.setAccess('own')).toBe('now')
  expect(listSteps(await writeFile('b.txt'))).toMatchObject([{ title: 'b.txt', status: 'denied' }])
  expect(existsSync(join(directory, 'b.txt'))).toBe(false)

  await agent.session.setAccess('auto')
  await agent.session.setAccess('ask')
  await expect(agent.session.setAccess('root')).rejects.toThrow('got "root"')
  expect(getRequest(await writeFile('c.txt', ALLOW_FOR_CHAT)).chatScope).toBe('all edits in the project')
  expect(agent.events.filter(({ type }) => type === 'access')).toEqual([{ type: 'access', access: 'edit' }])
})

it('shows a plan, questions, and an edit in the context of its file', async () => {
  const { open, steps, results, directory, getLastRequest } = await startClaude()
  const agent = await open({ access: 'plan' })
  const writePlan = () => createWriteFileStep(/\/[^ "]*\/plans\/[\w-]+\.md/.exec(getLastRequest())[0], '# The plan')
  steps.push(writePlan, createToolStep('ExitPlanMode'))
  const planTurn = await agent.runTurn('Plan it.', ALLOW)
  expect(getRequest(planTurn)).toMatchObject({ title: 'Approve the plan', plan: '# The plan' })
  expect(planTurn.listEvents('access')).toEqual([{ type: 'access', access: 'own' }])

  const options = ['Red', 'Blue'].map((label) => ({ label, description: `${label} paint` }))
  const question = { question: 'Which colours?', header: 'Colour', multiSelect: true, options }
  steps.push(createToolStep('AskUserQuestion', { questions: [question] }))
  const response = { decision: 'allow', answers: { 0: ['Red', 'Teal'] } }
  expect(getRequest(await agent.runTurn('Ask me.', { response }))).toMatchObject({
    questions: [{ id: '0', text: 'Which colours?', options, allowsMultiple: true }],
    decisions: ['allow', 'deny'],
  })
  expect(results.at(-1)).toContain('Red, Teal')

  writeTestFile(directory, 'list.txt', 'one\ntwo\nthree\n')
  const path = join(directory, 'list.txt')
  steps.push(
    createToolStep('Read', { file_path: path }),
    createToolStep('Edit', { file_path: path, old_string: 'two', new_string: '$&2' }),
  )
  const editTurn = await agent.runTurn('Edit it.', ALLOW)
  const diff = '--- list.txt\n+++ list.txt\n@@ -1,3 +1,3 @@\n one\n-two\n+$&2\n three\n'
  expect(getRequest(editTurn)).toMatchObject({ title: 'Edit list.txt', diff })
  expect(listSteps(editTurn)).toMatchObject([
    { kind: 'tool', title: 'Read list.txt', status: 'completed' },
    { kind: 'file_change', title: 'list.txt', status: 'completed', diff },
  ])
  expect(readFileSync(path, 'utf8')).toBe('one\n$&2\nthree\n')
})

it("leaves plan mode when a conversation resumes with the owner's own settings", async () => {
  const { open, steps, home, directory } = await startClaude()
  mkdirSync(join(home, '.claude'))
  writeTestFile(home, '.claude/settings.json', { permissions: { defaultMode: 'acceptEdits' } })
  const firstAgent = await open({ access: 'plan' })
  await firstAgent.runTurn('Plan it.')
  await firstAgent.session.close()
  const secondAgent = await open({ resumeId: firstAgent.session.id, access: 'own' })
  steps.push(createWriteFileStep(join(directory, 'a.txt'), 'text\n'))
  const turn = await secondAgent.runTurn('Write it.', { response: { decision: 'deny' } })
  expect(listSteps(turn)).toMatchObject([{ title: 'a.txt', status: 'completed' }])
})
