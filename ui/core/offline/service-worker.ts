import { router } from '../shell/router.svelte.ts'

/** Browsers have service workers only on HTTPS and localhost. Without one the app works, but not offline. */
export function registerServiceWorker(): void {
  if (!import.meta.env.PROD || !navigator.serviceWorker) return
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<{ path: string }>) => router.go(data.path)
  navigator.serviceWorker.register('/service-worker.js').catch(console.error)
}
