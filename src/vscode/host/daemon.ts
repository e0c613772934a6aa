/** The window's connection to the daemon. It sends the user's choice of model before any other call. */
import * as vscode from 'vscode';
import { bringModel } from '../../cli/codebase';
import { memoiseAsync } from '../../core/async';
import type { ModelChoice } from '../../core/models/choice';
import { DaemonClient } from '../../daemon/client';
import type { EngineEvent } from '../../engine/api';
import type { Connection } from '../../service/wire';
import { modelWithKey } from './settings';

export class Daemon {
  readonly events = new vscode.EventEmitter<EngineEvent>();
  /** This fires whenever a connection to a daemon opens or closes. */
  readonly connection = new vscode.EventEmitter<'opened' | 'closed'>();
  readonly #client = new DaemonClient({ onEvent: (event) => this.events.fire(event) });
  readonly #secrets: vscode.SecretStorage;
  readonly #known = new WeakSet<Connection>();
  #model = memoiseAsync(() => modelWithKey(this.#secrets));

  constructor(secrets: vscode.SecretStorage) {
    this.#secrets = secrets;
  }

  forgetModel(): void {
    this.#model = memoiseAsync(() => modelWithKey(this.#secrets));
  }

  /** `work` is retried if the connection to the daemon is lost. */
  ask<T>(work: (service: Connection, model: ModelChoice) => Promise<T>): Promise<T> {
    return this.#client.use(async (service) => {
      if (!this.#known.has(service)) {
        this.#known.add(service);
        this.connection.fire('opened');
        void service.closed.then(() => this.connection.fire('closed'));
      }
      const model = await this.#model();
      await bringModel(service, model);
      return work(service, model);
    });
  }

  dispose(): void {
    this.connection.dispose();
    void this.#client.close();
  }
}
