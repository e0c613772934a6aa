/** Puts the grammars, the model and the WASM runtimes under public/runtime, each named by its hash. */

import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import type { AssetManifest } from '../../src/adapters/assets/manifest';
import { GRAMMAR_FILES } from '../../src/adapters/syntax/grammars';
import { modelAssets, sha256 } from './model';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const OUTPUT = join(ROOT, 'public/runtime');

/** This file exceeds some hosts' limit of 25 MiB, so it is served compressed. */
const GPU_RUNTIME = 'node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify.wasm';

export const FROM_PACKAGES: Record<string, string> = {
  'tree-sitter.wasm': 'web-tree-sitter/web-tree-sitter.wasm',
  'onnx-runtime.wasm': 'onnxruntime-web/dist/ort-wasm-simd-threaded.wasm',
  // Not `.mjs`, which some static hosts serve with a type that browsers refuse to import.
  'onnx-runtime.js': 'onnxruntime-web/dist/ort-wasm-simd-threaded.mjs',
  'webgpu/onnx-runtime-gpu.js': 'onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify.mjs',
  ...Object.fromEntries(Object.entries(GRAMMAR_FILES).map(([name, file]) => [`grammar/${name}.wasm`, file])),
};

export async function prepareAssets(): Promise<AssetManifest> {
  const assets = new Map<string, Uint8Array>([
    ...(await modelAssets(join(ROOT, '.cache/model'))),
    ['kernel.wasm', await derived('src/adapters/simd/kernel.as', compileKernel)],
    ['webgpu/onnx-runtime-gpu.bin', await derived(GPU_RUNTIME, async (wasm) => gzipSync(wasm))],
    ['sample.bin', await readFile(join(ROOT, 'scripts/assets/sample.json.gz'))],
  ]);
  for (const [name, file] of Object.entries(FROM_PACKAGES))
    assets.set(name, await readFile(join(ROOT, 'node_modules', file)));

  const manifest: AssetManifest = {};
  await mkdir(OUTPUT, { recursive: true });
  const outdated = new Set((await readdir(OUTPUT)).filter((file) => file !== 'manifest.json'));
  for (const [name, bytes] of assets) {
    const hash = sha256(bytes);
    const file = `${basename(name, extname(name))}-${hash.slice(0, 10)}${extname(name)}`;
    manifest[name] = { file: `runtime/${file}`, sha256: hash, bytes: bytes.length };
    if (!outdated.delete(file)) await writeFile(join(OUTPUT, file), bytes);
  }
  for (const file of outdated) await rm(join(OUTPUT, file));
  await writeFile(join(OUTPUT, 'manifest.json'), JSON.stringify(manifest));
  return manifest;
}

/** Caches the result of `make` by the hash of the source file. */
async function derived(path: string, make: (source: Buffer) => Promise<Uint8Array>): Promise<Uint8Array> {
  const source = await readFile(join(ROOT, path));
  const cached = join(ROOT, `.cache/derived-${sha256(source).slice(0, 10)}`);
  if (!existsSync(cached)) {
    await mkdir(join(ROOT, '.cache'), { recursive: true });
    await writeFile(cached, await make(source));
  }
  return readFile(cached);
}

async function compileKernel(source: Buffer): Promise<Uint8Array> {
  const { compileString } = await import('assemblyscript/asc');
  const options = { optimizeLevel: 3, enable: ['simd'], runtime: 'minimal', noAssert: true, use: ['abort='] };
  const { error, stderr, binary } = await compileString(source.toString(), options);
  if (error || !binary) throw new Error(`The SIMD kernel does not compile:\n${stderr}`);
  return binary;
}
