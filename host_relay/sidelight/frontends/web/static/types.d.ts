// What the relay sends. The structs in sidelight/content and sidelight/acts.py explain the fields.

type Timed = string | { since: number; before?: string; after?: string; ago?: boolean };
type Link = { screen: string; session?: string; agent?: string; item?: string; filter?: string };
type Phrase = { before?: string; subject?: string; after?: string; kind?: string };
type Block = { style: string; text: string };
type Name = { text: string; project: string; tag: string };
type Gauge = { label: string; percent: number; value: string; tint: string | null };
type Empty = { title: string; hint?: string };
type Headline = { state: string; text: string; rest: string[]; counts: Record<string, number> };

type SessionRow = {
  key: string; state: string; name: Name; client: string; doing: Phrase; time: Timed; model: string;
  cost: string; unread: boolean; asks: boolean; recedes: boolean; muted: boolean; requests: number; link: Link;
};
type Limit = {
  name: string; percent: number; tint: string | null; resets: string; runs_out: string; read_at: number;
};
type Deck = {
  rows: SessionRow[]; filter: string | null; filters: { id: string | null; label: string; count: number }[];
  empty: Empty | null; warning: string; limits: Limit[]; today: string;
};
type Tile = {
  kind: string; id: string; state: string | null; title: string; doing: Phrase; note: Timed; link: Link | null;
};
type Overview = {
  session: string; name: Name; state: string; prompt: string; about: string; summaries: Timed[];
  gauges: Gauge[]; main: Tile; advisor: Tile | null; tiles: Tile[]; transcript: string;
};
type AgentRow = {
  state: string; title: string; doing: Phrase; id: string | null; name: string; parent: string | null;
  begun_by: Link | null; begun: string; model: string; effort: string; tools: string; tokens: string;
  cost: string; time: Timed; link: Link | null;
};
type AgentTree = { session: string; title: string; summaries: string[]; rows: AgentRow[] };
type StepRow = {
  kind: string; title: string; id: string; state: string | null; target: Phrase; time: Timed;
  link: Link | null; blocks: Block[];
};
type AgentSteps = {
  session: string; agent: string; title: string; state: string; summaries: string[]; total: number;
  rows: StepRow[]; neighbours: { type: string; number: number | null; link: Link }[];
};
type FullStep = { title: string; status: string; blocks: Block[] };
type Phase = {
  title: string; state: string; done: string; failed: string; link: Link | null;
  cells: { state: string; label: string; agent: string | null }[];
};
type Workflow = { session: string; title: string; state: string; timed_status: Timed; phases: Phase[] };
type Timeline = {
  total: number;
  rows: { at: number; id: string; time: string; state: string | null; name: Name; phrase: Phrase; question: Phrase | null; link: Link }[];
};
type Usage = {
  limits: Limit[]; week: string; today: string;
  days: { weekday: string; percent: number; cost: string; rounded: string }[];
  models: { name: string; usd: number; cost: string }[];
};
type Question = { text: string; options: [string, string][]; multiple: boolean };
type FullRequest = {
  session: string; id: string; fingerprint: string; verb: string; name: Name; client: string; agent: string;
  folder: string; tool: string; description: string; size: string; blocks: Block[]; questions: Question[];
  obstacle: string | null; why_not: string; opened_at: number; place: string; following: Link | null; failures: string;
};

type Act = { type: string; session: string; subject?: string; [field: string]: unknown };
type Choice = {
  id: string; label: string; note: string; state: string | null; act: Act | null; verb: string; blocks: Block[];
};
type Offer = {
  deadline: number | null; subject: string; can_allow: boolean;
  extras: { reason: boolean; stop: boolean; texts: boolean };
};
type Controls = { subject: string; prompt: "now" | "queued" | null };
type View<Screen = any> = {
  screen: Screen & { screen: string }; choices: Choice[]; subjects: Record<string, string>;
  offer: Offer | null; controls: Controls | null; note: string;
  activity: { dots: { number: number; outcome: string; spawned: Link | null }[] } | null;
};
type Status = {
  headline: Headline; requests: Link[]; privacy: boolean; away: boolean; can_act: boolean;
  can_answer: boolean; why_not: string; device: string;
};
type Slot = { link: Link; start?: number; stop?: number };
type Toast = { state: string; text: string; key?: string | null };
type Receipt = { taken: boolean; text: string };

type Task = {
  id: string; project: string; machine: string | null; branch: string | null; title: string; category: string;
  started_at: number; attention: boolean; state: string; outcome: string; model_names: string[];
  effort: string | null; cost: string; worked: string; waited: string; turns: number; interrupts: number;
  denials: number; lines_added: number; lines_removed: number; commits: string[]; mark: string | null;
  model_labelled: { verdict: string; summary: string; judge: string } | null;
};
type TaskDetail = Task & {
  files: { path: string; added: number; removed: number }[]; diff: Block[]; diff_from: string | null;
};
type TaskList = { total: number; notes: string[]; tasks: Task[] };
type Score = { tasks: number; successes: number; low: number; high: number; median_cost_usd: number | null };
type Comparison = {
  recommended: string | null; models: Record<string, Score>; recommendation: string; left_out_text: string;
};
type Comparisons = {
  categories: Record<string, Comparison>; names: Record<string, string>; rule: string; caveat: string;
};

// The page's own.
type Props = Record<string, any>;
type Virtual = { tag: string; id: string; props: Props; children: (Virtual | string)[] };
type Child = Virtual | string | number | false | null | undefined | Child[];
