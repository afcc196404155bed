// Modules that only the build can resolve.

declare module "rust-worker" {
  export default function init(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  export function handle(request: string, buffers: ArrayBuffer[], post: (text: string) => void): string;
}
