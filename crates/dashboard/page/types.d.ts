// What the server sends to the page. Times are RFC 3339.

export interface Session {
  readOnly: boolean;
  needsToken: boolean;
  /** Whether the dashboard printed a key, which its owner can give in place of a token. */
  hasKey: boolean;
  /** That of the kubeconfig's context. */
  namespace: string;
  /** Whether the fleet opens on that namespace alone. */
  isScoped: boolean;
}

export type Attention = "failing" | "person" | "moving" | "settled";
export type Tone = Attention | "idle";

export interface Wait {
  reason: string;
  for: string;
  detail: string;
  object: string | null;
  since: string | null;
  until: string | null;
  deadline: string | null;
  failing: boolean;
}

export interface Row {
  namespace: string;
  name: string;
  attention: Attention;
  state: string;
  phase: string;
  message: string;
  strategy: string;
  revision: number;
  /** The hash of the stable version. */
  stable: string;
  images: string[];
  /** The new version's share in percent, while a router splits the traffic. */
  traffic: number | null;
  /** The index of the canary step under way. */
  step: number | null;
  steps: number;
  desired: number;
  available: number;
  waiting: Wait | null;
  /** Says that no controller acts on it. */
  unattended: string | null;
}

export interface FleetChange {
  /** Whatever `rows` lacks is gone. */
  isComplete: boolean;
  rows: Row[];
  /** As `namespace/name`. */
  gone: string[];
  /** What could not be read, and why. */
  gaps: string[];
}

export interface Stage {
  label: string;
  detail: string;
  state: "done" | "failed" | "skipped" | "current" | "ahead";
}

export interface Pod {
  name: string;
  status: string;
  tone: Tone;
  ready: string;
  restarts: number;
}

export interface Version {
  configChanges: string[];
  revision: number;
  hash: string;
  role: "new" | "stable" | "old" | "experiment";
  service: "active" | "preview" | null;
  /** The name of an Experiment's template. */
  template: string;
  images: string[];
  createdAt: string | null;
  outcome: string | null;
  desired: number;
  available: number;
  /** In percent. */
  traffic: number;
  pods: Pod[];
}

export interface Measurement {
  at: string | null;
  phase: string;
  value: string;
  message: string;
  numbers: { canary?: number; stable?: number; low?: number; high?: number; tolerance?: number; margin?: number };
}

export interface Metric {
  name: string;
  phase: string;
  dryRun: boolean;
  isComparison: boolean;
  source: { provider: string; address: string; query: string };
  successCondition: string;
  failureCondition: string;
  taken: number;
  failed: number;
  measurements: Measurement[];
}

/** An AnalysisRun or an Experiment. */
export interface Check {
  name: string;
  title: string;
  revision: number;
  phase: string;
  cancelled: boolean;
  message: string;
  createdAt: string | null;
  metrics: Metric[];
}

export interface Explanation {
  summary: string;
  problems: string[];
  next: { what: string; notBefore: string | null }[];
  notes: string[];
}

export interface Release {
  name: string;
  revision: number;
  hash: string;
  trigger: string;
  outcome: string;
  startedAt: string;
  finishedAt: string | null;
  images: string[];
  configChanges: string[];
  author: string;
  wasForced: boolean;
  lines: { at: string; text: string; details: string[] }[];
}

export type Offer = "approve" | "promote" | "resume" | "promoteFull" | "pause" | "abort" | "retry" | "restart" | "setImage";

export interface Detail {
  row: Row;
  explanation: Explanation;
  stages: Stage[];
  /** Newest first. */
  versions: Version[];
  /** No router decides the split: it follows the pod counts. */
  isTrafficEstimated: boolean;
  checks: Check[];
  containers: { name: string; image: string }[];
  offers: Offer[];
  mayUndo: boolean;
  /** Newest first. */
  releases: Release[];
  group: { name: string; order: string; members: { name: string; state: string }[] } | null;
}
