import type { Plugin } from 'vite'

export function createNoticesPlugin(): Plugin
