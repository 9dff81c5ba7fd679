import { it } from 'vitest'
import { createSessionAdapter } from '../../../plugins/agents/claude-code/stream-json/adapter.ts'
import { sessionAdapterContract } from '../../kit/index.ts'
import { startScriptedClaude } from '../../support/claude.js'

const subject = { adapter: createSessionAdapter(), startModel: startScriptedClaude }

for (const { name, run } of sessionAdapterContract(subject)) it(name, run)
