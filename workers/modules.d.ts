// Modules that only the build can resolve.

declare module "rust-worker" {
  export default function init(): Promise<unknown>;
  export function handle(request: string, buffers: ArrayBuffer[], post: (text: string) => void): string;
}
