// The real OpenCode and Gemini CLI, on scripted models.
import { describe, it } from 'vitest'
import { sessionAdapterContract } from '../../kit/index.ts'
import { startAcpService } from '../../support/acp.js'
import { startScriptedGemini } from '../../support/gemini.js'
import { startScriptedOpenCode } from '../../support/opencode.js'

const SUBJECTS = {
  opencode: { startModel: (script) => startScriptedOpenCode(script, { permission: { '*': 'ask' } }) },
  gemini: { startModel: startScriptedGemini, unsupported: ['exitCode'] },
}

describe.each(Object.keys(SUBJECTS))('%s', (agent) => {
  const createSubject = async () => ({ adapter: (await startAcpService()).findAdapter(agent), ...SUBJECTS[agent] })
  for (const { name, run } of sessionAdapterContract(createSubject)) it(name, run)
})
