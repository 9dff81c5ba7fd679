// An `import` evaluates every lazy export of `node:http`, and `WebSocket` loads undici. With the import, `backchannel hook`
// took 2.4 times a bare Node start instead of 1.5, and the idle service 105 MiB, over its target of 0.7 times the peer's.
export const http = process.getBuiltinModule('node:http')
