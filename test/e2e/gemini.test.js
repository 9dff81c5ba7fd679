import { expect, it } from 'vitest'
import { startBuiltService } from '../support/built.js'
import { createTempDirectory, writeTestFile } from '../support/directories.js'
import { startScriptedGemini } from '../support/gemini.js'

it('warns once that Gemini CLI has no tools, and only in an untrusted directory', async () => {
  const gemini = await startScriptedGemini(async function* (prompt) {
    if (prompt.includes('Call a tool')) yield ['chat_write', { message: 'The tool works.' }]
  })
  const projects = { untrusted: createTempDirectory(), trusted: createTempDirectory() }
  writeTestFile(gemini.home, '.gemini/trustedFolders.json', { [projects.trusted]: 'TRUST_FOLDER' })
  const service = await startBuiltService({ projects }, { ...gemini.env, GEMINI_CLI_TRUST_WORKSPACE: undefined })

  async function runChat(project, prompts) {
    const chat = service.chatWith((await service.act('chat.create', { agent: 'gemini', project })).chatId)
    const getState = async () => ({
      replyCount: (await chat.texts()).filter((text) => text === 'Finished.').length,
      agentProcess: (await chat.act('workspace.get')).agentProcess,
    })
    for (const [index, prompt] of prompts.entries()) {
      await chat.queue(prompt)
      await expect.poll(getState).toEqual({ replyCount: index + 1, agentProcess: 'exited' })
    }
    return chat.texts()
  }

  const [untrustedTexts, trustedTexts] = await Promise.all([
    runChat('untrusted', ['First', 'Second']),
    runChat('trusted', ['Call a tool']),
  ])
  const warning = expect.stringMatching(/^Gemini CLI did not connect to Backchannel's tools.*trust the directory\.$/)
  expect(untrustedTexts).toEqual(['First', 'Finished.', warning, 'Second', 'Finished.'])
  expect(trustedTexts).toEqual(['Call a tool', 'The tool works.', 'Finished.'])
})
