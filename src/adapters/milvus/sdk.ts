/** Declares the part of Milvus's SDK that is used. The SDK is an optional peer, so its types may not be installed. */
import { createRequire } from 'node:module';
import { TidemarkError } from '../../core/errors';

const PACKAGE = '@zilliz/milvus2-sdk-node';

export interface Status {
  error_code: string | number;
  reason: string;
}

type Call<Result = object> = (request: object) => Promise<{ status: Status } & Result>;

export interface MilvusClient {
  connectPromise: Promise<unknown>;
  getLoadState: Call<{ state: string }>;
  createCollection(request: object): Promise<Status>;
  describeIndex: Call<{ index_descriptions: { field_name: string }[] }>;
  createIndex(request: object): Promise<Status>;
  loadCollection(request: object): Promise<Status>;
  upsert: Call;
  delete: Call;
  flush: Call;
  query: Call<{ data: Record<string, unknown>[] }>;
  search: Call<{ results: { id: string; score: number }[] }>;
  closeConnection(): Promise<unknown>;
}

export interface Sdk {
  MilvusClient: new (config: object) => MilvusClient;
}

/** Resolves the SDK as `require` would from the file `from`: next to Tidemark, or on NODE_PATH. */
export function loadSdk(from: string = import.meta.url): Sdk {
  const require = createRequire(from);
  try {
    require.resolve(PACKAGE);
  } catch {
    throw new TidemarkError(
      'bad-argument',
      `MILVUS_ADDRESS is set, and Milvus’s SDK is not installed. Run npm install --prefix FOLDER ${PACKAGE}@3, and set NODE_PATH to FOLDER/node_modules.`,
    );
  }
  return require(PACKAGE);
}
