import { pino } from 'pino'

export function createTestLog() {
  const lines = []
  return { lines, log: pino({ level: 'info' }, { write: (line) => lines.push(JSON.parse(line)) }) }
}
