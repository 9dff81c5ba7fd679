import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createEscalatedStep, createFunctionStep, createScriptStep, startScriptedCodex } from '../../support/codex.js'
import { writeTestFile } from '../../support/directories.js'
import { formatStdioEntry, getTurnEnd, openSession } from './support.js'

const findRequest = (turn) => turn.listEvents('approval').at(-1)?.request
const readConfig = ({ home }) => readFileSync(join(home, '.codex/config.toml'), 'utf8')

const PATCH = `*** Begin Patch
*** Add File: added.txt
+new
*** Update File: old.txt
*** Move to: moved.txt
@@
-a
+c
*** Delete File: deleted.txt
*** End Patch`

it('asks for commands, edits and permissions, and saves no decision in the config', async () => {
  const command = `echo "it's $((1 + 1))" >> 'a b.txt'`
  const permissions = { network: { enabled: true } }
  const codex = await startScriptedCodex(async function* (prompt) {
    if (prompt === 'run') yield createEscalatedStep(command)
    if (prompt === 'remove') yield createEscalatedStep('rm old.txt')
    if (prompt === 'edit') yield createScriptStep(`await tools.apply_patch(${JSON.stringify(PATCH)})`)
    if (prompt !== 'connect') return 'Done.'
    return (yield createFunctionStep('request_permissions', { reason: 'To download.', permissions })).output
  })
  writeTestFile(codex.home, 'old.txt', 'a\nb\n')
  writeTestFile(codex.home, 'deleted.txt', 'x')
  const config = readConfig(codex)
  const { runTurn } = await openSession(codex)

  const firstTurn = await runTurn('run', { response: { decision: 'allow_for_chat' } })
  expect(findRequest(firstTurn)).toMatchObject({
    command,
    directory: codex.home,
    details: 'It needs access.',
    decisions: ['allow', 'allow_for_chat', 'deny'],
  })
  expect(findRequest(await runTurn('run'))).toBeUndefined()
  expect(readFileSync(join(codex.home, 'a b.txt'), 'utf8')).toBe("it's 2\nit's 2\n")

  const denialTurn = await runTurn('remove', { response: { decision: 'deny', message: 'Move it instead.' } })
  expect(denialTurn.listItems()[0]).toMatchObject({ title: 'rm old.txt', status: 'denied' })
  expect(codex.prompts.at(-1).prompt).toBe('I denied the command `rm old.txt`. Move it instead.')

  const editTurn = await runTurn('edit', { response: { decision: 'allow' } })
  const diff = [
    '--- /dev/null\n+++ added.txt\n@@ -0,0 +1,1 @@\n+new\n',
    '--- deleted.txt\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-x\n\\ No newline at end of file\n',
    '--- old.txt\n+++ moved.txt\n@@ -1,2 +1,2 @@\n-a\n+c\n b\n',
  ].join('')
  expect(findRequest(editTurn).diff).toBe(diff)
  expect(editTurn.listItems()[0]).toMatchObject({ kind: 'file_change', status: 'completed', diff })

  const [{ grants }] = firstTurn.listEvents('approval')
  const laterSession = await openSession(codex, { grants })
  expect(findRequest(await laterSession.runTurn('run'))).toBeUndefined()
  expect(readFileSync(join(codex.home, 'a b.txt'), 'utf8')).toBe("it's 2\n".repeat(3))
  expect(findRequest(await laterSession.runTurn('remove', { response: { decision: 'deny' } }))).toBeDefined()

  // Only a model without code mode can call `request_permissions`.
  const directSession = await openSession(codex, {
    model: 'gpt-5.5',
    extraArgs: ['--enable', 'request_permissions_tool'],
  })
  expect(getTurnEnd(await directSession.runTurn('connect', { response: { decision: 'deny' } })).reply).not.toContain(
    '"enabled":true',
  )
  const grantTurn = await directSession.runTurn('connect', { response: { decision: 'allow' } })
  expect(findRequest(grantTurn).details).toBe(`To download.\n\n${JSON.stringify(permissions, null, 2)}`)
  expect(getTurnEnd(grantTurn).reply).toContain('"enabled":true')

  expect(readConfig(codex)).toBe(config)
  expect(existsSync(join(codex.home, '.codex/rules'))).toBe(false)
})

it("asks the model's questions, and repeats an unanswered one in the reply", async () => {
  const options = [
    { label: 'Euro', description: 'EUR' },
    { label: 'Yen', description: 'JPY' },
  ]
  const codex = await startScriptedCodex(async function* (prompt) {
    if (prompt === 'block') {
      const questions = [{ id: 'currency', header: 'Currency', question: 'Which currency?', options }]
      return (yield createFunctionStep('request_user_input', { questions })).output
    }
    if (prompt.startsWith('>')) return 'Noted.'
    yield createFunctionStep('request_user_input_async', { questions: [{ title: 'Round?', options: ['Up', 'Down'] }] })
    if (prompt === 'wait') yield createFunctionStep('sleep', { duration_ms: 30_000 }, 'clock')
    return 'Done.'
  })
  const { runTurn } = await openSession(codex, { extraArgs: ['--enable', 'default_mode_request_user_input'] })

  const blockingTurn = await runTurn('block', { response: { decision: 'allow', answers: { currency: ['Yen'] } } })
  expect(findRequest(blockingTurn).questions).toEqual([{ id: 'currency', text: 'Which currency?', options }])
  expect(getTurnEnd(blockingTurn).reply).toContain('"currency":{"answers":["Yen"]}')

  await runTurn('wait', { response: { decision: 'allow', answers: { 0: ['Up'] } } })
  expect(codex.prompts.at(-1).prompt).toBe('> Round?\nUp')

  const unansweredTurn = await runTurn('continue')
  expect(unansweredTurn.listEvents('approval_withdrawn')).toHaveLength(1)
  expect(getTurnEnd(unansweredTurn).reply).toBe('Done.\n\nRound?\n- Up\n- Down')
})

it("asks for another server's tools and forms, and reuses the owner's entry for Backchannel", async () => {
  const toml = `${formatStdioEntry('shop')}required = true\n${formatStdioEntry('backchannel')}env_vars = ["OWNER_VALUE"]\n`
  const codex = await startScriptedCodex(async function* (prompt) {
    if (prompt === 'own') return JSON.stringify(yield ['get_variables'])
    return (yield createScriptStep(`text((await tools.mcp__shop__${prompt}({})).content[0].text)`)).output
  }, toml)
  const config = readConfig(codex)
  const { mcp, runTurn } = await openSession(codex)

  const ownTurn = await runTurn('own')
  expect(JSON.parse(getTurnEnd(ownTurn).reply)).toMatchObject({ url: `${mcp.url}/${mcp.token}`, ownerValue: 'kept' })
  expect(ownTurn.listItems().map(({ kind }) => kind)).toEqual(['text'])

  const toolTurn = await runTurn('get_variables', { response: { decision: 'allow_for_chat' } })
  expect(findRequest(toolTurn)).toMatchObject({ title: 'Use a tool of shop', chatScope: 'this tool' })
  expect(toolTurn.listItems()[0]).toMatchObject({ title: 'shop.get_variables', status: 'completed', output: '{}' })
  expect(findRequest(await runTurn('get_variables'))).toBeUndefined()

  const formTurn = await runTurn('order', { response: { decision: 'allow', answers: { size: ['L'], count: ['2'] } } })
  expect(findRequest(formTurn).questions).toContainEqual(
    expect.objectContaining({ id: 'size', options: [{ label: 'S' }, { label: 'L' }] }),
  )
  expect(getTurnEnd(formTurn).reply).toMatch(/"accept".*(?=.*"size":"L")(?=.*"count":2)/)
  expect(readConfig(codex)).toBe(config)
})
