// A command agent that executes its prompt as a script, one command per line. It logs each run to runs.jsonl.
import { spawn } from 'node:child_process'
import { appendFileSync, existsSync, writeFileSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'

const prompt = await text(process.stdin)
const url = process.env.BACKCHANNEL_MCP_URL
appendFileSync('runs.jsonl', `${JSON.stringify({ pid: process.pid, args: process.argv.slice(2), prompt, url })}\n`)

for (const [, verb, rest] of prompt.matchAll(/^(say|write|fail|hang|stubborn|daemon|nap) ?(.*)$/gm)) {
  if (verb === 'say') console.log(rest)
  if (verb === 'fail') {
    console.error(rest, url)
    process.exit(3)
  }
  if (verb === 'daemon') {
    const daemon = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)'], { detached: true, stdio: 'ignore' })
    writeFileSync('daemon.pid', `${daemon.pid}`)
  }
  if (verb === 'nap') while (!existsSync('wake-up')) await setTimeout(20)
  if (verb === 'stubborn') process.on('SIGTERM', () => {})
  if (verb === 'hang') setInterval(() => {}, 1000)
  if (verb === 'write') {
    const params = { name: 'chat_write', arguments: { message: rest } }
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }
    await (
      await fetch(url, {
        method: 'POST',
        headers,
        body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
      })
    ).text()
  }
}
